package dev.resilience.it;

import static dev.resilience.it.QueueFiles.awaitEmpty;
import static dev.resilience.it.QueueFiles.bodies;
import static dev.resilience.it.QueueFiles.setAside;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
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
    try (Server another = Server.start()) {
      another.down();
      assertThat(app.call(Till.class, "classic", another.url("/sales"), "new").text())
          .isEqualTo("202 queue");
      another.up();
      deliverAll();

      assertThat(bodies(server, "/sales")).containsExactly("before", "after");
      assertThat(bodies(another, "/sales")).containsExactly("new");
    }
  }

  @Test
  void aFullHeapInTheMiddleOfDeliveryLosesAndRepeatsNothing() {
    List<String> sent = IntStream.range(0, 20).mapToObj(i -> "sale" + i).toList();
    sent.forEach(
        body ->
            assertThat(app.call(Till.class, "classic", url, body).text()).isEqualTo("202 queue"));
    server.on("/sales", Reply.ok("").after(Duration.ofMillis(10)));
    server.up();
    for (int delivered : List.of(2, 10)) {
      server.awaitRequests("/sales", delivered);
      app.call(Shortage.class, "fillHeap", 200);
    }
    awaitEmpty(queue);

    List<String> arrived = bodies(server, "/sales");
    assertThat(arrived).doesNotHaveDuplicates();
    assertThat(sent.stream().filter(body -> !arrived.contains(body)))
        .hasSizeLessThanOrEqualTo(setAside(queue).size());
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
