package dev.resilience.it;

import static dev.resilience.it.QueueFiles.awaitEmpty;
import static dev.resilience.it.QueueFiles.bodies;
import static dev.resilience.it.QueueFiles.reasons;
import static dev.resilience.it.QueueFiles.setAside;
import static dev.resilience.it.QueueFiles.waiting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import legacy.queue.BusyTill;
import legacy.queue.Till;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The long run is {@code -Dit.test=QueueCrashIT -Dqueue.rounds=40}. */
class QueueCrashIT {
  private static final int ROUNDS = Integer.getInteger("queue.rounds", 3);

  @AutoClose final Server server = Server.start();
  @TempDir Path queue;

  private Launch application(String rule) {
    return App.withRules(
        "rules: [{name: %s, http: POST 127.0.0.1/sales, fallback: [{queue: {directory: '%s', maxEntries: 100000}}]}]"
            .formatted(rule, queue));
  }

  private Jvm till(String name) {
    return application("sales").run(BusyTill.class.getName(), server.url("/sales"), name);
  }

  private static List<String> accepted(Jvm till) {
    return till.stdout()
        .lines()
        .filter(line -> line.endsWith(";"))
        .map(line -> line.replace(";", ""))
        .toList();
  }

  @Test
  void killingTheJvmWhileItQueuesAndDeliversLosesNothingThatWasAccepted() throws IOException {
    Random random = new Random(9);
    server.on(
        "/sales", request -> Reply.ok("").after(Duration.ofMillis(random.nextInt(4) == 0 ? 1 : 0)));
    List<String> accepted = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      server.down();
      try (Jvm till = till("round" + round)) {
        Eventually.until("a write is queued", () -> !accepted(till).isEmpty());
        server.up();
        server.awaitRequests("/sales", server.requests("/sales").size() + 1 + random.nextInt(60));
        assertThat(till.isAlive()).as(till.toString()).isTrue();
        till.kill();
        accepted.addAll(accepted(till));
      }
    }
    try (App restarted = application("renamed").start()) {
      for (int left = waiting(queue).size(); left > 0; left = waiting(queue).size()) {
        int before = left;
        Eventually.until("delivery goes on" + restarted, () -> waiting(queue).size() < before);
      }
    }

    List<String> arrived = bodies(server, "/sales");
    List<String> lost = new ArrayList<>(accepted);
    lost.removeAll(new HashSet<>(arrived));
    for (Path file : setAside(queue)) {
      String content = Files.readString(file, StandardCharsets.ISO_8859_1);
      assertThat(content).contains("-plain");
      lost.removeIf(content::contains);
    }
    System.out.printf(
        "%d rounds: %d accepted, %d arrived, %d of them again, %d set aside, %d at once%n",
        ROUNDS,
        accepted.size(),
        arrived.size(),
        arrived.size() - new HashSet<>(arrived).size(),
        setAside(queue).size(),
        server.peakConcurrency());
    assertThat(lost).isEmpty();
    assertThat(reasons(queue))
        .hasSizeLessThanOrEqualTo(ROUNDS * BusyTill.THREADS)
        .allMatch("uncertain"::equals);
    assertThat(arrived.stream().filter(body -> body.endsWith("-plain"))).doesNotHaveDuplicates();
    Map<String, List<Integer>> byThread =
        arrived.stream()
            .filter(accepted::contains)
            .collect(
                Collectors.groupingBy(
                    body -> body.substring(0, body.indexOf('-')),
                    Collectors.mapping(accepted::indexOf, Collectors.toList())));
    assertThat(byThread).isNotEmpty().allSatisfy((thread, order) -> assertThat(order).isSorted());
  }

  @Test
  void aRequestInFlightAtTheKillIsSentAgainOnlyIfThatIsSafe() {
    server.on("/sales", Reply.hang(), Reply.hang(), Reply.ok(""));
    server.down();
    try (App first = application("sales").start()) {
      first.call(Till.class, "post", server.url("/sales"), "plain");
      first.call(Till.class, "keyed", server.url("/sales"), "keyed");
      server.up();
      server.awaitRequests("/sales", 1);
      first.kill();
    }
    try (App second = application("sales").start()) {
      assertThat(second.call(Till.class, "post", server.url("/sales"), "new").text())
          .isEqualTo("202 queue");
      server.awaitRequests("/sales", 2);
      second.awaitLog("set aside", "not safe to repeat");
      second.kill();
    }
    try (App third = application("sales").start()) {
      third.awaitLog("queue is empty again");
    }

    assertThat(bodies(server, "/sales")).containsExactly("plain", "keyed", "keyed", "new");
    assertThat(reasons(queue)).containsExactly("uncertain");
  }

  @Test
  void twoJvmsOnOneDirectoryDeliverEachRequestOnceAndInOrder() {
    Gate gate = new Gate();
    server.on("/sales", Reply.ok("").after(gate), Reply.ok(""));
    server.down();
    try (App one = application("sales").start();
        App other = application("sales").start()) {
      List<String> inTurn = IntStream.range(0, 20).mapToObj(i -> "turn" + i).toList();
      for (int i = 0; i < inTurn.size(); i++) {
        assertThat(
                (i % 2 == 0 ? one : other)
                    .call(Till.class, "post", server.url("/sales"), inTurn.get(i))
                    .text())
            .isEqualTo("202 queue");
        if (i == 0) {
          server.up();
        }
      }
      List<Running> atOnce =
          IntStream.range(0, 8)
              .mapToObj(
                  i ->
                      (i % 2 == 0 ? one : other)
                          .start(Till.class, "post", server.url("/sales"), "rush" + i))
              .toList();
      assertThat(atOnce).map(call -> call.await().text()).containsOnly("202 queue");
      gate.open();
      awaitEmpty(queue);

      assertThat(bodies(server, "/sales"))
          .startsWith(inTurn.toArray(String[]::new))
          .hasSize(28)
          .doesNotHaveDuplicates();
    }
  }
}
