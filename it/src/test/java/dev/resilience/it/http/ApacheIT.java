package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static legacy.http.Ask.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import legacy.http.Apache3Driver;
import legacy.http.Apache4AsyncDriver;
import legacy.http.Apache4Driver;
import legacy.http.Apache5AsyncDriver;
import legacy.http.Apache5Driver;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class ApacheIT {
  abstract static class Suite extends ClientSuite {
    private final String api;

    Suite(String api) {
      this.api = api;
    }

    @Override
    String api() {
      return api;
    }

    @Override
    boolean hasBoundedPool() {
      return true;
    }
  }

  abstract static class Four extends Suite {
    Four() {
      super("org.apache.http.client.HttpClient.execute");
    }

    @Override
    boolean reachesNextAddressInOneAttempt() {
      return true;
    }

    @Test
    void aWatchedBodyCanStillBeCastToTheClientsOwnStream() {
      assertThat(text(get(server.url("/last/cast")).casting())).isEqualTo("200 ok");
    }
  }

  abstract static class Classic extends Suite {
    Classic(String libs) {
      super("org.apache.hc.client5.http.classic.HttpClient.execute");
      use(Apache5Driver.class, libs);
    }

    @Override
    boolean reachesNextAddressInOneAttempt() {
      return true;
    }

    @Test
    void aWatchedBodyCanStillBeCastToTheClientsOwnStream() {
      assertThat(text(get(server.url("/last/cast")).casting())).isEqualTo("200 ok");
    }
  }

  abstract static class Async extends Suite {
    Async(String libs) {
      super("org.apache.hc.client5.http.async.HttpAsyncClient.execute");
      use(Apache5AsyncDriver.class, libs);
    }

    @Override
    boolean answersAtHeaders() {
      return false;
    }

    @Test
    void aConsumerThatHasHadAPartOfTheAlternatesResponseIsGivenNoOther() {
      server.on("/alternate/cut", Reply.status(500).body("broken"));
      backup.on("/backup/alternate/cut", Reply.ok("a long document").cutMidBody());
      assertThat(
              app.call(Apache5AsyncDriver.class, "download", server.url("/alternate/cut")).text())
          .startsWith("200 ")
          .doesNotContain("broken")
          .endsWith("failed");
    }
  }

  @Nested
  class Version31 extends Suite {
    Version31() {
      super("org.apache.commons.httpclient.HttpClient.executeMethod");
      use(Apache3Driver.class, "apache3");
    }

    @Override
    boolean canBuffer() {
      return false;
    }
  }

  @Nested
  class Version42 extends Four {
    {
      use(Apache4Driver.Default.class, "apache42");
    }

    @Override
    boolean runsSlowTests() {
      return false;
    }
  }

  @Nested
  class Version45 extends Four {
    {
      use(Apache4Driver.Built.class, "apache45");
    }
  }

  @Nested
  class Version45DefaultHttpClient extends ClientCore {
    {
      use(Apache4Driver.Default.class, "apache45");
    }
  }

  @Nested
  class Version45Shaded extends ClientCore {
    {
      use(Apache4Driver.Built.class, "apache45").shade("apache45");
    }
  }

  @Nested
  class Version41Async extends Suite {
    Version41Async() {
      super("org.apache.http.nio.client.HttpAsyncClient.execute");
      use(Apache4AsyncDriver.class).libraries("org.apache.httpcomponents:httpasyncclient:4.1.5");
    }

    @Override
    boolean answersAtHeaders() {
      return false;
    }

    @Test
    void aWriteThatTimedOutInTheMiddleOfItsBodyIsSentAgainFromItsStart() {
      try (Relay relay = Relay.to(server.port())) {
        relay.delayNextConnection(new Gate());
        Running write =
            start(
                put("http://" + relay.address() + "/slow/large", "0123456789")
                    .repeated(1_000_000)
                    .header("Idempotency-Key", "k"));

        assertThat(write.await().text()).isEqualTo("200 ok");
        assertThat(relay.acceptedConnections()).isGreaterThan(1);
        assertThat(server.requests("/slow/large"))
            .isNotEmpty()
            .allMatch(request -> request.body().equals("0123456789".repeat(1_000_000)));
      }
    }

    @Test
    void aFailedResponseThatIsTooLargeToHoldBackReachesTheCallerWhole() {
      String body = "0123456789".repeat(150_000);
      server.on("/retry/large", Reply.status(503).body(body).chunked());
      assertThat(text(get(server.url("/retry/large"))).equals("503 " + body)).isTrue();
    }
  }

  @Nested
  class Version51 extends Classic {
    Version51() {
      super("apache51");
    }

    @Override
    boolean runsSlowTests() {
      return false;
    }
  }

  @Nested
  class Version55 extends Classic {
    Version55() {
      super("apache55");
    }
  }

  @Nested
  class Version51Async extends Async {
    Version51Async() {
      super("apache51");
    }

    @Override
    boolean runsSlowTests() {
      return false;
    }
  }

  @Nested
  class Version55Async extends Async {
    Version55Async() {
      super("apache55");
    }

    @Override
    boolean closesHandshakes() {
      return false;
    }
  }
}
