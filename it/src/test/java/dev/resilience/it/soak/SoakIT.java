package dev.resilience.it.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Running;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import legacy.soak.Traffic;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@code -Dsoak.minutes=30} makes it the full soak. Without that it is a miniature. */
class SoakIT {
  private static final int MINUTES = Integer.getInteger("soak.minutes", 0);
  private static final long SEED = Long.getLong("soak.seed", 1);
  private static final boolean FULL = MINUTES > 0;
  private static final Duration LENGTH = FULL ? Duration.ofMinutes(MINUTES) : Duration.ofSeconds(6);
  private static final Duration ROUND = Duration.ofSeconds(FULL ? 20 : 3);
  private static final Duration SPELL = Duration.ofMillis(FULL ? 2500 : 600);

  private record Sample(
      long heapKb, long threads, long descriptors, long classes, long cpuMillis) {}

  @AutoClose final Dependencies dependencies = new Dependencies(SEED);

  @AutoClose
  final App app =
      App.withRules(SoakRules.version(0, dependencies))
          .flags("-Xmx128m", "-XX:+ExitOnOutOfMemoryError")
          .flags("-XX:MarkSweepAlwaysCompactCount=1") // Or the heap after GC includes garbage.
          // A method handle gets a class of its own at its 128th use, for some after 15 minutes.
          .flags("-Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=1")
          // Left to themselves, these two clients send a POST again when its connection breaks.
          .flags("-Dsun.net.http.retryPost=false", "-Dokhttp.sendsOnce=true")
          .jars("apache45", "apache55", "h2", "hikari4", "okhttp4")
          .start();

  private final URI metrics =
      URI.create(
          app.awaitLog("dashboard at http://")
              .replaceFirst(".*:(\\d+)/.*", "http://127.0.0.1:$1/metrics"));
  private final Ledger ledger = new Ledger();
  private final List<Sample> samples = new ArrayList<>();
  private int spells;

  @Test
  void underFaultsAndReloadsEveryCallEndsNoEffectIsRepeatedAndNothingLeaks() throws Exception {
    List<String> servers = dependencies.servers.stream().map(server -> server.url("")).toList();
    app.call(Traffic.class, "open", servers, dependencies.databaseUrl()).value();

    long start = System.nanoTime();
    for (int round = 0; System.nanoTime() - start < LENGTH.toNanos(); round++) {
      runRound(round);
      awaitPermits();
      samples.add(sample());
      report(
          "%d s, %d calls, %s",
          Duration.ofNanos(System.nanoTime() - start).toSeconds(),
          ledger.size(),
          samples.get(round));
    }

    Eventually.until("no write waits", () -> Scrape.of(metrics).sum("resilience_queue_depth") == 0);
    Scrape last = Scrape.of(metrics);
    ledger.outcomes().forEach((outcome, count) -> report("%7d %s", count, outcome));
    for (String meter :
        List.of("circuitbreaker_transitions", "rejections", "retries", "timeouts", "reloads")) {
      report("%7d %s", last.sum("resilience_" + meter + "_total"), meter);
    }
    long setAside = last.sum("resilience_queue_set_aside");
    report("%d faults, %d queued writes set aside", spells, setAside);
    long writes = ledger.checkEffects(dependencies, setAside);
    report("%d writes arrived, each once", writes);
    assertThat(writes).isPositive();
    assertThat(ledger.wrongAnswers()).isEmpty();
    assertThat(last.series("resilience_agent_faults_total").values()).containsExactly(0.0);
    app.awaitLog("reloaded");
    if (FULL) {
      assertFlat("heap after GC, in KB", Sample::heapKb, 1024);
      assertFlat("threads", Sample::threads, 8);
      assertFlat("descriptors", Sample::descriptors, 16);
      assertFlat("loaded classes", Sample::classes, 50);
    }
  }

  /** Each spell brings a new fault and a scrape, and every fourth new rules. */
  private void runRound(int round) throws IOException, InterruptedException {
    Running calls = app.start(Traffic.class, "round", SEED * 100_000 + round, ROUND.toMillis());
    for (long spell = 0; spell < ROUND.dividedBy(SPELL); spell++) {
      dependencies.nextFault();
      if (++spells % 4 == 0) {
        app.rewriteRules(
            spells % 40 == 0 ? "rules: [{name: x}]" : SoakRules.version(spells / 4, dependencies));
      }
      Scrape.of(metrics);
      Thread.sleep(SPELL.toMillis());
    }
    dependencies.heal();
    ledger.add(calls.await().texts());
  }

  private void awaitPermits() {
    Eventually.passes(
        () -> {
          Scrape now = Scrape.of(metrics);
          assertThat(now.series("resilience4j_bulkhead_available_concurrent_calls"))
              .isNotEmpty()
              .containsAllEntriesOf(
                  now.series("resilience4j_bulkhead_max_allowed_concurrent_calls"));
          assertThat(app.call(Traffic.class, "lentConnections").number()).isZero();
        });
  }

  private Sample sample() {
    long[] values =
        app.call(Traffic.class, "resources").texts().stream().mapToLong(Long::parseLong).toArray();
    // HotSpot counts a class as loaded once more each time that a reload has it woven anew.
    long classes = values[3] - app.logLines("] woven ").size();
    return new Sample(values[0], values[1], values[2], classes, values[4]);
  }

  /** The first third is the warm-up. The mean of the last is held against that of the second. */
  private void assertFlat(String what, ToLongFunction<Sample> figure, long slack) {
    int third = samples.size() / 3;
    double before = mean(samples.subList(third, 2 * third), figure);
    double after = mean(samples.subList(2 * third, samples.size()), figure);
    report("%s: %.0f, then %.0f", what, before, after);
    assertThat(after).as(what).isLessThanOrEqualTo(before + slack);
  }

  private static double mean(List<Sample> some, ToLongFunction<Sample> figure) {
    return some.stream().mapToLong(figure).average().orElseThrow();
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void report(String pattern, Object... values) {
    if (FULL) {
      System.out.println("soak: " + pattern.formatted(values));
    }
  }
}
