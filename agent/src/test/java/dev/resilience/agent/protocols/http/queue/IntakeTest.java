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

class IntakeTest {
  @TempDir Path directory;
  private final Environment environment = new Environment(Clock.SYSTEM);

  private Intake intake(int maxEntries, long maxSize) {
    return new Intake(
        environment,
        new FallbackSettings.Queue(directory, Duration.ofDays(1), maxEntries, maxSize));
  }

  private static Receipt add(Intake intake, String rule, int size) throws NotQueuedException {
    return add(intake, rule, size, Duration.ZERO);
  }

  /** Adds a request whose writer is held for the given time. */
  private static Receipt add(Intake intake, String rule, int size, Duration hold)
      throws NotQueuedException {
    long now = System.nanoTime();
    return intake.add(
        limit -> size > limit ? null : new byte[size],
        length ->
            new StoredRequest(rule, false, "POST", "http", "localhost", 1, "/", Map.of(), length),
        new HoldTime(now, now + hold.toNanos(), hold.toNanos()));
  }

  private static boolean takes(Intake intake, int size) {
    try {
      add(intake, "r", size);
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
    List<Intake> intakes = List.of(intake(25, 1 << 20), intake(25, 1 << 20), intake(25, 1 << 20));
    List<CompletableFuture<Long>> taken =
        intakes.stream()
            .map(
                intake ->
                    CompletableFuture.supplyAsync(
                        () -> IntStream.range(0, 20).filter(i -> takes(intake, 1)).count(),
                        task -> new Thread(task).start()))
            .toList();

    assertThat(taken.stream().mapToLong(CompletableFuture::join).sum()).isEqualTo(25);
    assertThat(entries().stream().map(entry -> entry.number)).hasSize(25).doesNotHaveDuplicates();
    assertThat(directory.resolve("drafts")).isEmptyDirectory();
  }

  @Test
  void whatIsSetAsideTakesRoomAndWhatIsDeliveredGivesItBack() throws IOException {
    Intake intake = intake(100, 2500);
    Store store = new Store(directory);
    add(intake, "r", 1000);
    add(intake, "r", 1000);
    store.move(entries().get(0), Entry.State.REFUSED);

    assertThatThrownBy(() -> add(intake, "r", 1000)).hasMessageContaining("maxSize");
    store.remove(entries().get(1));
    await().until(() -> takes(intake, 1000));
  }

  @Test
  void aLedgerThatALossOfPowerTookBackInTimeDoesNotChangeTheOrder() throws IOException {
    Intake before = intake(10, 1 << 20);
    add(before, "first", 1);
    byte[] stale = Files.readAllBytes(directory.resolve("ledger"));
    add(before, "second", 1);
    add(before, "third", 1);
    Files.write(directory.resolve("ledger"), stale);

    add(intake(10, 1 << 20), "fourth", 1);

    assertThat(entries())
        .map(entry -> RequestFormat.read(entry.file).rule)
        .containsExactly("first", "second", "third", "fourth");
  }

  @Test
  void anInterruptedCallerStoresItsRequestAndKeepsItsFlag() throws IOException {
    Thread.currentThread().interrupt();
    boolean taken = takes(intake(10, 1 << 20), 1);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(taken).isTrue();
    assertThat(entries()).hasSize(1);
  }

  @Test
  void aRequestIsABacklogOnlyOnceItsWriterMayHaveBeenAnswered() throws IOException {
    Store store = new Store(directory);
    Receipt held = add(intake(10, 1 << 20), "r", 1, Duration.ofHours(1));
    assertThat(store.hasBacklog("localhost:1")).isFalse();

    assertThat(held.endHold()).isTrue();
    assertThat(store.hasBacklog("localhost:1")).isTrue();
  }

  @Test
  void aRequestWaitsForThoseWhoseWritersWereAnsweredBeforeItBegan() throws IOException {
    Intake intake = intake(10, 1 << 20);
    Receipt first = add(intake, "first", 1, Duration.ofHours(1));
    add(intake, "second", 1, Duration.ofHours(1));
    Line line = new Line(new Store(directory), "localhost_1");
    List<Line.Place> inFlight = startAll(line);
    assertThat(inFlight).hasSize(2);

    first.endHold();
    add(intake, "third", 1, Duration.ofHours(1));
    assertThat(startAll(line)).isEmpty();
    line.remove(inFlight.get(0));
    assertThat(startAll(line)).hasSize(1);
  }

  @Test
  void requestsWhoseHistoryIsDamagedGoOneAtATimeAndAreABacklog() throws IOException {
    Intake intake = intake(10, 1 << 20);
    add(intake, "first", 1, Duration.ofHours(1));
    add(intake, "second", 1, Duration.ofHours(1));
    Path history = directory.resolve("history/0");
    byte[] rows = Files.readAllBytes(history);
    rows[rows.length - 5] ^= 1;
    Files.write(history, rows);

    assertThat(startAll(new Line(new Store(directory), "localhost_1"))).hasSize(1);
    assertThat(new Store(directory).hasBacklog("localhost:1")).isTrue();
  }

  private static List<Line.Place> startAll(Line line) throws IOException {
    List<Line.Place> started = new ArrayList<>();
    line.refill(10);
    for (Line.Place place = line.next(); place != null; place = line.next()) {
      line.markInFlight(place);
      started.add(place);
    }
    return started;
  }

  @Test
  void aWriterThatIsInterruptedWhileItIsHeldGetsItsAnswerAndKeepsItsFlag() throws Exception {
    Receipt receipt = add(intake(10, 1 << 20), "r", 1, Duration.ofHours(1));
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
            add(intake(10, 1 << 20), "r", 1),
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
    Intake intake = intake(10, 1 << 20);
    for (String rule : List.of("b", "b", "b", "gone")) {
      add(intake, rule, 1);
    }
    new Store(directory).move(entries().get(0), Entry.State.EXPIRED);
    Rulebook rulebook = new Rulebook(environment);
    String rules =
        """
        rules:
          - {name: a, http: POST localhost:1/a, mode: forcedOpen, fallback: [{queue: {directory: '%1$s'}}]}
          - {name: b, http: POST localhost:1/b, mode: forcedOpen, fallback: [{queue: {directory: '%1$s'}}]}
        """;
    rulebook.apply(RulesReader.parse(rules.formatted(directory)).rules, List.of());

    new Census(environment)
        .takeIfDue(
            QueueRule.byDirectory(rulebook.current()),
            (store, failure) -> {
              throw new UncheckedIOException(failure);
            });

    assertThat(environment.backlogs.byRule().entrySet())
        .map(rule -> rule.getKey() + " " + rule.getValue().waiting + " " + rule.getValue().setAside)
        .containsExactly("a 1 0", "b 2 1");
  }
}
