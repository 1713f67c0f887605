package dev.resilience.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import legacy.http.Ask;
import legacy.http.Driver;
import legacy.http.OkHttpDriver;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class OkHttpIT {
  abstract static class Execute extends ClientSuite {
    @Override
    String api() {
      return "okhttp3.Call.execute";
    }

    @Override
    boolean reachesNextAddressInOneAttempt() {
      return true;
    }

    @Test
    void theCallTimeoutCountsAtOnceAndGetsNoRetry() {
      assertOwnTimeoutCountsAtOnce(InterruptedIOException.class);
    }

    @Test
    void theCallTimeoutCountsInABodyToo() {
      assertGivingUpOpensTheBreaker(hangingBody(), Ask::get, "body");
    }

    @Test
    void aPathThatIsNoValidUriGoesToTheAlternateToo() {
      try (Server down = Server.start()) {
        down.down();
        assertThat(text(Ask.get(down.url("/alternate/items[1]")))).isEqualTo("200 ok [alternate]");
      }
    }
  }

  @Nested
  class Version312 extends Execute {
    {
      use(OkHttpDriver.class, "okhttp312");
    }

    @Override
    boolean runsSlowTests() {
      return false;
    }
  }

  @Nested
  class Version314 extends Execute {
    {
      use(OkHttpDriver.class, "okhttp314");
    }

    @Override
    boolean runsSlowTests() {
      return false;
    }
  }

  @Nested
  class Version5 extends Execute {
    {
      use(OkHttpDriver.class).libraries("com.squareup.okhttp3:okhttp-jvm:5.5.1");
    }
  }

  @Nested
  class Version4 extends ClientCore {
    {
      use(OkHttpDriver.class, "okhttp4");
    }

    @Test
    void overHttp2ATimeoutLeavesTheOtherCallsOnItsConnectionAlone() throws Exception {
      String driver = OkHttpDriver.Http2.class.getName();
      try (Http2Server shared = new Http2Server()) {
        Running other =
            app.start(Driver.class, "send", driver, Ask.get(shared.url("/retry/other")));
        java.util.concurrent.Callable<?> answer = shared.awaitRequest("/retry/other");
        Outcome stopped = app.call(Driver.class, "send", driver, Ask.get(shared.url("/timeout/a")));
        assertTimedOut(stopped);
        assertThat(stopped.leftInterrupted()).isFalse();
        answer.call();
        assertThat(other.await().text()).isEqualTo("200 ok");
        assertThat(shared.clientSockets).hasSize(1);
      }
    }
  }

  @Nested
  class Version4Enqueue extends ClientSuite {
    {
      use(OkHttpDriver.Enqueuing.class, "okhttp4");
    }

    @Override
    String api() {
      return "okhttp3.Call.enqueue";
    }

    @Override
    boolean runsSlowTests() {
      return false;
    }

    @Override
    boolean reachesNextAddressInOneAttempt() {
      return true;
    }
  }

  @Test
  void aBodyOfTheApplicationsIsNotSentAgainInsideTheClientsGzip() {
    try (Server server = Server.start();
        App app =
            App.withRules("rules: [{name: all, http: '*', retry: {waitDuration: 1ms}}]")
                .libraries("com.squareup.okhttp3:okhttp-jvm:5.3.2")
                .start()) {
      List<String> answers = new ArrayList<>();
      for (Ask ask :
          List.of(Ask.put(server.url("/a"), "x").streamed(), Ask.put(server.url("/a"), "x"))) {
        server.on("/a", Reply.status(503), Reply.ok("again"));
        answers.add(
            app.call(Driver.class, "send", OkHttpDriver.Gzipping.class.getName(), ask).text());
      }
      assertThat(answers).containsExactly("503", "200 again");
    }
  }

  @Test
  void anUnknownVersionIsLeftAloneWithOneWarning() {
    try (Server server = Server.start();
        App app =
            App.withRules("rules: [{name: all, http: '*', mode: forcedOpen}]")
                .jars("okhttp38")
                .start()) {
      assertThat(
              app.repeat(
                  2, Driver.class, "send", OkHttpDriver.class.getName(), Ask.get(server.url("/a"))))
          .extracting(Outcome::text)
          .containsExactly("200 ok", "200 ok");
      app.endMain();
      assertThat(app.logLines("WARN", "this version of OkHttp is not supported", "Chain.call"))
          .hasSize(1);
    }
  }
}
