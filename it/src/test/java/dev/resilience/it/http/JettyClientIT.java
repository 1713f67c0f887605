package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class JettyClientIT {
  abstract static class Suite extends ClientSuite {
    Suite(String version) {
      compile(
          "JettyDriver", "org.eclipse.jetty:jetty-client:" + version, "org.slf4j:slf4j-nop:2.0.17");
    }

    @Override
    String api() {
      return "org.eclipse.jetty.client.Request.send";
    }

    @Override
    boolean hasBoundedPool() {
      return true;
    }

    @Override
    boolean answersAtHeaders() {
      return false;
    }

    @Test
    void theTotalTimeoutCountsAtOnceAndGetsNoRetry() {
      assertOwnTimeoutCountsAtOnce(TimeoutException.class);
    }

    @Test
    void theTotalTimeoutAlsoEndsTheWaitForARetry() {
      server.on("/patient/total", Reply.status(503));
      send(get(server.url("/patient/total")).givenUpAfter(300)).thrown(TimeoutException.class);
      assertThat(server.requests("/patient/total")).hasSizeLessThan(20);
    }

    @Test
    void aReaderThatLeavesInTheMiddleOfABodyIsNoFailure() {
      try (Server slow = Server.start()) {
        slow.on("/cancel/a", Reply.ok("a long body").stallMidBody(new Gate()));
        assertThat(text(get(slow.url("/cancel/a")).leavingEarly())).isEqualTo("200 a");
        Eventually.until("the permit is back", () -> send(get(slow.url("/cancel/b"))).returned());
      }
    }

    @Test
    void aResponseThatWasHeldBackCanBeReadAsAStreamOrLeft() {
      server.on("/retry/stream", Reply.status(503).body("busy"));
      assertThat(text(get(server.url("/retry/stream")).leavingEarly())).isEqualTo("503 b");
      server.on("/retry/stream", Reply.status(503));
      assertThat(text(get(server.url("/retry/stream")))).isEqualTo("503");
    }

    @Test
    void aChallengeThatTheClientCannotMeetReachesTheCaller() {
      server.on(
          "/retry/challenge",
          Reply.status(401).header("WWW-Authenticate", "Basic realm=\"x\"").body("who?"));
      assertThat(text(get(server.url("/retry/challenge")))).isEqualTo("401 who?");
    }
  }

  @Nested
  class Version12 extends Suite {
    Version12() {
      super("12.1.15");
    }
  }

  /** The other versions are a long run: {@code -Djetty.versions=true}. */
  @Nested
  @EnabledIfSystemProperty(named = "jetty.versions", matches = "true")
  class Version94 extends Suite {
    Version94() {
      super("9.4.57.v20241219");
    }
  }

  @Nested
  @EnabledIfSystemProperty(named = "jetty.versions", matches = "true")
  class Version10 extends Suite {
    Version10() {
      super("10.0.25");
    }
  }

  @Nested
  @EnabledIfSystemProperty(named = "jetty.versions", matches = "true")
  class Version11 extends Suite {
    Version11() {
      super("11.0.25");
    }
  }

  @Nested
  @EnabledIfSystemProperty(named = "jetty.versions", matches = "true")
  class UnderWebClient extends ClientCore {
    {
      compile(
          "WebClientOnJettyDriver",
          "org.eclipse.jetty:jetty-reactive-httpclient:4.0.8",
          "org.springframework:spring-webflux:6.2.12",
          "org.springframework:spring-context:6.2.12",
          "io.projectreactor.netty:reactor-netty-http:1.2.6",
          "org.slf4j:slf4j-nop:2.0.17");
    }
  }
}
