package dev.resilience.it;

import static dev.resilience.it.QueueFiles.awaitEmpty;
import static dev.resilience.it.QueueFiles.bodies;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Server;
import java.nio.file.Path;
import legacy.queue.Shortage;
import legacy.queue.Till;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The queue in an application that is short of heap or stack. */
class QueueShortageIT {
  @AutoClose
  static final App app =
      App.withRules(
              "rules: [{name: sales, http: POST 127.0.0.1/sales, fallback: [{queue: {directory: queue}}]}]")
          .flags("-Xmx40m")
          // The JVM itself prints these when a class loads, or a thread ends, at such a time.
          .tolerating("java.lang.instrument ASSERTION FAILED")
          .tolerating("java.lang.OutOfMemoryError")
          .start();

  @AutoClose final Server server = Server.start();
  private final Path queue = app.folder().resolve("queue");
  private final String url = server.url("/sales");

  @BeforeEach
  void aWriteIsWaiting() {
    server.down();
    assertThat(app.call(Till.class, "classic", url, "before").text()).isEqualTo("202 queue");
  }

  private void deliverAll() {
    assertThat(app.call(Till.class, "classic", url, "after").text()).isEqualTo("202 queue");
    server.up();
    awaitEmpty(queue);
  }

  @Test
  void deliveryGoesOnAfterTheHeapWasFull() {
    assertThat(app.call(Shortage.class, "fillHeap", 1000).returned()).isTrue();
    deliverAll();

    assertThat(bodies(server, "/sales")).containsExactly("before", "after");
  }

  @Test
  void writesAreStillTakenAfterCallersRanOutOfStack() {
    assertThat(app.call(Shortage.class, "postAtTheEndOfTheStack", url, "deep").text())
        .isEqualTo("202 queue");
    deliverAll();

    assertThat(bodies(server, "/sales")).containsExactly("before", "deep", "after");
  }

  @Test
  void manyLargeWritesAtOnceDoNotFillTheHeap() {
    assertThat(app.call(Shortage.class, "postLarge", url, 1_000_000, 40).texts())
        .hasSize(40)
        .containsOnly("202");
    deliverAll();

    assertThat(bodies(server, "/sales")).filteredOn(body -> body.length() == 1_000_000).hasSize(40);
  }

  @Test
  void aBodyThatIsTooLargeForTheHeapIsNotCopied() {
    assertThat(app.call(Shortage.class, "postLarge", url, 8_000_000, 1).texts())
        .singleElement()
        .asString()
        .contains("may not overtake");
    app.awaitLog("not queued", "a 32nd of the heap");
    deliverAll();
  }
}
