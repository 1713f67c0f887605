package dev.resilience.it;

import static dev.resilience.it.QueueFiles.awaitEmpty;
import static dev.resilience.it.QueueFiles.reasons;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import legacy.queue.Till;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The fixture is a directory that the jar of release 0.1.0 wrote. Its first request was refused,
 * and its JVM was killed while it sent the second, a PUT. The server here plays the proxy for their
 * host.
 */
class QueueUpgradeIT {
  @AutoClose final Server server = Server.start();
  @TempDir Path queue;

  /** The time in each name becomes the present, so that the requests never grow too old. */
  private void copyFixture() throws Exception {
    Path fixture = Path.of(Objects.requireNonNull(getClass().getResource("queue-0.1.0")).toURI());
    try (Stream<Path> files = Files.walk(fixture)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy =
            queue.resolve(
                fixture
                    .relativize(file)
                    .toString()
                    .replaceFirst("-\\d{13}-", "-" + System.currentTimeMillis() + "-"));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }

  @Test
  void aQueueOfTheFirstReleaseIsDeliveredWholeAndOneAtATimeAndItsPutsAreNotRepeated()
      throws Exception {
    copyFixture();
    Set<String> timingOut = ConcurrentHashMap.newKeySet();
    timingOut.addAll(Set.of("keyed", "plain", "conditional"));
    server.on(
        "/orders",
        request ->
            Reply.status(timingOut.remove(request.body()) ? 504 : 200)
                .after(Duration.ofMillis(30)));

    try (App app =
        App.withRules(
                "rules: [{name: orders, http: 'POST,PUT,PATCH,DELETE orders.test', fallback: [{queue: {directory: '%s'}}]}]"
                    .formatted(queue))
            .flags("-Dhttp.proxyHost=127.0.0.1", "-Dhttp.proxyPort=" + server.port())
            .start()) {
      assertThat(app.call(Till.class, "post", "http://orders.test/orders", "new").text())
          .isEqualTo("202 queue");
      awaitEmpty(queue);
    }

    assertThat(server.requests("/orders"))
        .map(request -> request.method() + " " + request.body())
        .containsExactly(
            "POST keyed",
            "POST keyed",
            "PATCH drei €",
            "PUT plain",
            "PUT conditional",
            "PUT conditional",
            "DELETE ",
            "POST new");
    assertThat(server.requests("/orders").get(2).target())
        .isEqualTo("http://orders.test/orders?from=till%201");
    assertThat(server.requests("/orders").get(2).header("Authorization"))
        .isEqualTo("Bearer example");
    assertThat(server.peakConcurrency()).isOne();
    assertThat(reasons(queue)).containsExactly("refused", "uncertain", "uncertain");
  }
}
