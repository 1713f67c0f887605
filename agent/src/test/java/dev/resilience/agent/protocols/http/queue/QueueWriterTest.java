package dev.resilience.agent.protocols.http.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueueWriterTest {
  @TempDir Path directory;
  private final Environment environment = new Environment(Clock.SYSTEM);

  private QueueWriter writer(int maxEntries, long maxSize) {
    return new QueueWriter(
        environment,
        new FallbackSettings.Queue(directory, Duration.ofDays(1), maxEntries, maxSize));
  }

  private static Receipt add(QueueWriter writer, String rule, int size) throws NotQueuedException {
    return add(writer, rule, size, Duration.ZERO);
  }

  /** Adds a request whose writer is held for the given time. */
  private static Receipt add(QueueWriter writer, String rule, int size, Duration hold)
      throws NotQueuedException {
    long now = System.nanoTime();
    return writer.add(
        limit -> size > limit ? null : new byte[size],
        length ->
            new StoredRequest(rule, false, "POST", "http", "localhost", 1, "/", Map.of(), length),
        new HoldTime(now, now + hold.toNanos(), hold.toNanos()));
  }

  private static boolean takes(QueueWriter writer, int size) {
    try {
      add(writer, "r", size);
      return true;
    } catch (NotQueuedException e) {
      return false;
    }
  }

  private List<Entry> entries() throws IOException {
    return new Store(directory).entries();
  }

  @Test
  void writersThatShareADirectoryKeepItsBoundAndNeverShareANumber() throws IOException {
    List<QueueWriter> writers =
        List.of(writer(25, 1 << 20), writer(25, 1 << 20), writer(25, 1 << 20));
    List<CompletableFuture<Long>> taken =
        writers.stream()
            .map(
                writer ->
                    CompletableFuture.supplyAsync(
                        () -> IntStream.range(0, 20).filter(i -> takes(writer, 1)).count(),
                        task -> new Thread(task).start()))
            .toList();

    assertThat(taken.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(25);
    assertThat(entries().stream().map(entry -> entry.number)).hasSize(25).doesNotHaveDuplicates();
    assertThat(directory.resolve("drafts")).isEmptyDirectory();
  }

  @Test
  void whatIsSetAsideTakesRoomAndWhatIsDeliveredGivesItBack() throws IOException {
    QueueWriter writer = writer(100, 2500);
    add(writer, "r", 1000);
    add(writer, "r", 1000);
    entries().get(0).moveTo(Entry.State.REFUSED);

    assertThatThrownBy(() -> add(writer, "r", 1000)).hasMessageContaining("maxSize");
    entries().get(1).remove();
    await().until(() -> takes(writer, 1000));
  }

  @Test
  void aLedgerThatALossOfPowerTookBackInTimeDoesNotChangeTheOrder() throws IOException {
    QueueWriter before = writer(10, 1 << 20);
    add(before, "first", 1);
    byte[] stale = Files.readAllBytes(directory.resolve("ledger"));
    add(before, "second", 1);
    add(before, "third", 1);
    Files.write(directory.resolve("ledger"), stale);

    add(writer(10, 1 << 20), "fourth", 1);

    assertThat(entries())
        .map(entry -> RequestFormat.read(entry.file).rule)
        .containsExactly("first", "second", "third", "fourth");
  }

  @Test
  void anInterruptedCallerStoresItsRequestAndKeepsItsFlag() throws IOException {
    Thread.currentThread().interrupt();
    boolean taken = takes(writer(10, 1 << 20), 1);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(taken).isTrue();
    assertThat(entries()).hasSize(1);
  }

  @Test
  void aRequestIsABacklogOnlyOnceItsWriterMayHaveBeenAnswered() throws IOException {
    Store store = new Store(directory);
    Receipt held = add(writer(10, 1 << 20), "r", 1, Duration.ofHours(1));
    assertThat(store.hasBacklog("localhost:1")).isFalse();

    assertThat(held.endHold()).isTrue();
    assertThat(store.hasBacklog("localhost:1")).isTrue();
  }

  @Test
  void aRequestWaitsForThoseWhoseWritersWereAnsweredBeforeItBegan() throws IOException {
    QueueWriter writer = writer(10, 1 << 20);
    Receipt first = add(writer, "first", 1, Duration.ofHours(1));
    add(writer, "second", 1, Duration.ofHours(1));
    DeliveryOrder order = new DeliveryOrder(new Store(directory), "localhost_1");
    List<DeliveryOrder.Place> inFlight = startAll(order);
    assertThat(inFlight).hasSize(2);

    first.endHold();
    add(writer, "third", 1, Duration.ofHours(1));
    assertThat(startAll(order)).isEmpty();
    order.remove(inFlight.get(0));
    assertThat(startAll(order)).hasSize(1);
  }

  @Test
  void requestsWhoseHistoryIsDamagedGoOneAtATimeAndAreABacklog() throws IOException {
    QueueWriter writer = writer(10, 1 << 20);
    add(writer, "first", 1, Duration.ofHours(1));
    add(writer, "second", 1, Duration.ofHours(1));
    Path history = directory.resolve("history/0");
    byte[] rows = Files.readAllBytes(history);
    rows[rows.length - 5] ^= 1;
    Files.write(history, rows);

    assertThat(startAll(new DeliveryOrder(new Store(directory), "localhost_1"))).hasSize(1);
    assertThat(new Store(directory).hasBacklog("localhost:1")).isTrue();
  }

  private static List<DeliveryOrder.Place> startAll(DeliveryOrder order) throws IOException {
    List<DeliveryOrder.Place> started = new ArrayList<>();
    order.refill(10);
    for (DeliveryOrder.Place place = order.next(); place != null; place = order.next()) {
      order.markInFlight(place);
      started.add(place);
    }
    return started;
  }

  @Test
  void aWriterThatIsInterruptedWhileItIsHeldGetsItsAnswerAndKeepsItsFlag() throws Exception {
    Receipt receipt = add(writer(10, 1 << 20), "r", 1, Duration.ofHours(1));
    Future<?> answer =
        HeldAnswer.of(guard(), receipt, () -> CompletableFuture.completedFuture(202));
    assertThat(answer.isDone()).isFalse();

    Thread.currentThread().interrupt();
    Object status = answer.get();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(status).isEqualTo(202);
    assertThat(new Store(directory).hasBacklog("localhost:1")).isTrue();
  }

  @Test
  void aRequestWhoseAnswerCannotBeMadeIsTakenOutOfTheLine() throws Exception {
    Future<?> answer =
        HeldAnswer.of(
            guard(),
            add(writer(10, 1 << 20), "r", 1),
            () -> {
              throw new OutOfMemoryError();
            });

    assertThatThrownBy(answer::get).hasCauseInstanceOf(OutOfMemoryError.class);
    assertThat(entries()).isEmpty();
  }

  private Guard guard() throws Exception {
    Rulebook rulebook = new Rulebook(environment);
    rulebook.apply(RulesReader.parse("rules: [{name: r, http: localhost}]").rules, List.of());
    return rulebook.rules().get(0).guardFor("localhost:1");
  }

  @Test
  void depthIsCountedByRule() throws Exception {
    QueueWriter writer = writer(10, 1 << 20);
    for (String rule : List.of("b", "b", "b", "gone")) {
      add(writer, rule, 1);
    }
    entries().get(0).moveTo(Entry.State.EXPIRED);
    Rulebook rulebook = new Rulebook(environment);
    String rules =
        """
        rules:
          - {name: a, http: POST localhost:1/a, mode: forcedOpen, fallback: [{queue: {directory: '%1$s'}}]}
          - {name: b, http: POST localhost:1/b, mode: forcedOpen, fallback: [{queue: {directory: '%1$s'}}]}
        """;
    rulebook.apply(RulesReader.parse(rules.formatted(directory)).rules, List.of());

    new DepthCounter(environment)
        .countIfDue(
            QueueRule.byDirectory(rulebook.current(), environment.events),
            (store, failure) -> {
              throw new UncheckedIOException(failure);
            });

    assertThat(environment.backlogs.byRule().entrySet())
        .map(rule -> rule.getKey() + " " + rule.getValue().waiting + " " + rule.getValue().setAside)
        .containsExactly("a 1 0", "b 2 1");
  }
}
