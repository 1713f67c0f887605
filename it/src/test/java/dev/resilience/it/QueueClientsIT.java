package dev.resilience.it;

import static dev.resilience.it.QueueFiles.awaitEmpty;
import static dev.resilience.it.QueueFiles.waiting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Server;
import java.net.ConnectException;
import java.nio.file.Path;
import java.util.List;
import legacy.http.Apache3Driver;
import legacy.http.Apache4Driver;
import legacy.http.Apache5AsyncDriver;
import legacy.http.Apache5Driver;
import legacy.http.Ask;
import legacy.http.Driver;
import legacy.http.OkHttpDriver;
import legacy.queue.OwnClients;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue under Apache's clients and OkHttp. */
class QueueClientsIT {
  @AutoClose static final Server server = Server.startHttps();

  @AutoClose
  static final App app =
      App.withRules(
              "rules: [{name: sales, http: POST 127.0.0.1, fallback: [{queue: {directory: queue}}]}]")
          .jars("apache3", "apache45", "apache55", "okhttp4")
          .trustingTestKey()
          .start();

  private final Path queue = app.folder().resolve("queue");

  @BeforeEach
  void theTargetIsDown() {
    server.down();
  }

  private static Outcome send(Class<?> driver, Ask ask) {
    return app.call(Driver.class, "send", driver.getName(), ask);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Apache3Driver.class,
        Apache4Driver.Built.class,
        Apache4Driver.Default.class,
        Apache5Driver.class,
        Apache5AsyncDriver.class,
        OkHttpDriver.class
      })
  void writesAreQueuedAndDeliveredUnlessTheyNeedTheClientsProxy(Class<?> driver) {
    String path = "/" + driver.getSimpleName();
    String url = server.url(path + "?q=1");
    for (String body : List.of("1", "2")) {
      assertThat(send(driver, Ask.post(url, body).header("X-Till", "7")).text())
          .isEqualTo("202 [queue]");
    }
    assertThat(send(driver, Ask.post(url, "proxied").proxy(server.port())).rejected()).isTrue();
    server.up();

    awaitEmpty(queue);
    assertThat(server.requests(path))
        .map(request -> request.target() + " " + request.header("X-Till") + " " + request.body())
        .containsExactly(path + "?q=1 7 1", path + "?q=1 7 2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "apache3Protocol",
        "apache3RequestProxy",
        "apache4DefaultHeader",
        "apache4Keys",
        "apache4RequestProxy",
        "apache4RoutePlanner",
        "apache5Keys",
        "apache5RequestProxy",
        "okHttpKeys",
        "okHttpProxySelector"
      })
  void aClientThatAddsARouteOrAnIdentityBelowTheRequestGetsItsOwnFailure(String client) {
    app.call(OwnClients.class, client, server.url("/own")).thrown(ConnectException.class);

    assertThat(waiting(queue)).isEmpty();
  }
}
