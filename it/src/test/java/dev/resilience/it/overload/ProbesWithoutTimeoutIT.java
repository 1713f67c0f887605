package dev.resilience.it.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.util.List;
import legacy.http.Apache5Driver;
import legacy.http.Ask;
import legacy.http.Driver;
import legacy.http.OkHttpDriver;
import legacy.http.UrlConnectionDriver;
import org.junit.jupiter.api.Test;

/** Rules with no timeout at all, so only the breaker can give the agent a reason to stop a call. */
class ProbesWithoutTimeoutIT {
  private record Client(Class<?> driver, Server server) {
    void get(App app) {
      app.start(Driver.class, "send", driver.getName(), Ask.get(server.url("/")));
    }
  }

  @Test
  void blockingClientsGoOnProbingATargetThatNeverAnswers() {
    String rules =
        """
        rules:
          - name: web
            http: "*"
            bulkhead: {maxConcurrentCalls: 1}
            circuitBreaker: {slowCallDurationThreshold: 2s, maxWaitDurationInHalfOpenState: 0}
        """;
    try (Server first = Server.start();
        Server second = Server.start();
        Server third = Server.start();
        App app = App.withRules(rules).jars("apache55", "okhttp314").start()) {
      List<Client> clients =
          List.of(
              new Client(UrlConnectionDriver.class, first),
              new Client(Apache5Driver.class, second),
              new Client(OkHttpDriver.class, third));
      clients.forEach(client -> client.server.on("/", Reply.hang()));
      Eventually.passes(
          () -> {
            clients.forEach(client -> client.get(app));
            assertThat(clients)
                .as("one call and four probes have arrived")
                .allMatch(client -> client.server.requests().size() >= 5);
          });

      clients.forEach(client -> client.server.on("/", Reply.ok("well")));
      Eventually.passes(
          () -> {
            clients.forEach(client -> client.get(app));
            assertThat(clients)
                .allMatch(
                    client -> !app.logLines(client.server.address() + ")", "-> CLOSED").isEmpty());
          });
    }
  }
}
