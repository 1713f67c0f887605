package dev.resilience.agent.clients.http.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Rulebook;
import dev.resilience.agent.policy.Clock;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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

  private static StoredRequest request(String rule, int size) {
    return new StoredRequest(
        rule, false, "POST", "http", "localhost", 1, "/", Map.of(), new byte[size]);
  }

  private static boolean takes(Intake intake, int size) {
    try {
      intake.add(request("r", size));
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
    intake.add(request("r", 1000));
    intake.add(request("r", 1000));
    store.move(entries().get(0), Entry.State.REFUSED);

    assertThatThrownBy(() -> intake.add(request("r", 1000))).hasMessageContaining("maxSize");
    store.remove(entries().get(1));
    await().until(() -> takes(intake, 1000));
  }

  @Test
  void aLedgerThatALossOfPowerTookBackInTimeDoesNotChangeTheOrder() throws IOException {
    Intake before = intake(10, 1 << 20);
    before.add(request("first", 1));
    byte[] stale = Files.readAllBytes(directory.resolve("ledger"));
    before.add(request("second", 1));
    before.add(request("third", 1));
    Files.write(directory.resolve("ledger"), stale);

    intake(10, 1 << 20).add(request("fourth", 1));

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
  void depthIsCountedByRule() throws Exception {
    Intake intake = intake(10, 1 << 20);
    for (String rule : List.of("b", "b", "b", "gone")) {
      intake.add(request(rule, 1));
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
