package dev.resilience.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Reply;
import legacy.http.Ask;
import legacy.http.JdkDriver;
import legacy.http.JdkSubscribers;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class JdkClientIT {
  abstract static class Suite extends ClientSuite {
    @Override
    String api() {
      return "java.net.http.HttpClient.send*";
    }
  }

  /** A subscriber that hears nothing keeps what it has opened, such as the file of a download. */
  private static void assertSubscribersHearOfTheirTimeout(ClientCore suite) {
    suite.server.on("/timeout/subscriber", ClientSuite.hangingBody());
    String url = suite.server.url("/timeout/subscriber");
    for (boolean async : new boolean[] {false, true}) {
      assertThat(suite.app.call(JdkSubscribers.class, "endOfSubscriber", url, async).text())
          .startsWith("told of")
          .contains("Exception");
    }
  }

  @Nested
  class Send extends Suite {
    {
      use(JdkDriver.class);
    }

    @Test
    void aBodyGoesToAnotherThreadOnlyIfItWouldWithoutTheAgent() {
      String url = server.url("/breaker/handovers");
      assertThat(app.call(JdkSubscribers.class, "handovers", url, 5, false).value()).isEqualTo(0);
      assertThat(app.call(JdkSubscribers.class, "handovers", url, 5, true).value()).isEqualTo(5);
    }

    @Test
    void aSubscriberHearsOfItsTimeout() {
      assertSubscribersHearOfTheirTimeout(this);
    }

    @Test
    void aStallDoesNotRunTheMappingOfABodyAgain() {
      server.on("/idle/mapped", hangingBody());
      assertThat(
              app.call(JdkSubscribers.class, "runsOfMapping", server.url("/idle/mapped")).value())
          .isEqualTo(1);
    }
  }

  /** There the agent has to cancel an exchange itself, since an interrupt does not. */
  @Nested
  class OnJava11 extends ClientCore {
    {
      use(JdkDriver.class).jdk(11);
    }

    @Test
    void aSubscriberHearsOfItsTimeout() {
      assertSubscribersHearOfTheirTimeout(this);
    }
  }

  @Nested
  class SendAsync extends Suite {
    {
      use(JdkDriver.Async.class);
    }

    @Override
    String moreRules() {
      return super.moreRules()
          + """
      - name: hedged
        http: 127.0.0.1/hedged/**
        hedge: {delay: 300ms}
        circuitBreaker: {slidingWindowSize: 1, minimumNumberOfCalls: 1, waitDurationInOpenState: 1h}
      """;
    }

    @Test
    void hangsThatTheFuturesOwnTimeoutEndsOpenTheBreaker() {
      assertTimeoutsThatCancelOpenTheBreaker();
    }

    @Test
    void aWriteOrABodyThatRunsOnAfterTheFuturesOwnTimeoutCountsToo() {
      assertGivingUpOpensTheBreaker(Reply.hang(), url -> Ask.post(url, "pay"), "caller gave up");
      assertGivingUpOpensTheBreaker(
          hangingBody(), url -> Ask.get(url).buffering(), "caller gave up");
    }

    @Test
    void theLosersOfHedgesOpenNothingHoweverLongTheyWaited() {
      for (int i = 0; i < 3; i++) {
        String path = "/hedged/" + i;
        server.on(path, Reply.hang(), Reply.ok("second"));
        assertThat(text(Ask.get(server.url(path)))).isEqualTo("200 second");
        Eventually.until("the loser has left", () -> server.inFlight(path) == 0);
      }
      assertThat(app.logLines("hedged (", "OPEN")).isEmpty();
    }
  }
}
