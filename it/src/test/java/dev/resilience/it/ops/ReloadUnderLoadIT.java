package dev.resilience.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.tools.attach.VirtualMachine;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import legacy.ops.Load;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * A saved file must stand still for 0.7 s before it is taken, so most of these reloads come by
 * attaching with the file, which goes the same way without the wait. {@code -Dreloads.savedEvery=1}
 * saves all 1,000, in a quarter of an hour.
 */
class ReloadUnderLoadIT {
  private static final int RELOADS = 1000;
  private static final int SAVED_EVERY = Integer.getInteger("reloads.savedEvery", 333);
  private static final int THREADS = 4;

  @AutoClose final App app = App.withRules(rules(0)).flags(Cli.ALLOW_ATTACH).start();

  /** The bulkhead is often just large enough, so that one lost permit rejects a call. */
  private static String rules(int version) {
    String outer =
        """
        rules:
          - name: outer
            method: legacy.ops.Load.outer
            mode: %s
            timeout: %ds
            bulkhead: {maxConcurrentCalls: %d}
            circuitBreaker: {slidingWindowSize: %d}
        """
            .formatted(
                version % 7 == 3 ? "shadow" : "enforce",
                600 + version,
                THREADS + version % 2,
                10 + version % 5);
    String inner =
        "  - {name: inner%d, method: legacy.ops.Load.inner, bulkhead: {maxThreadPoolSize: 8}}\n";
    return version % 4 == 1 ? outer + inner.formatted(version) : outer;
  }

  @Test
  void aThousandReloadsLoseNoCallAndLeakNoPermitThreadOrMemory() throws Exception {
    Path file = app.folder().resolve("rules.yml");
    VirtualMachine jvm = VirtualMachine.attach(String.valueOf(app.pid()));
    app.call(Load.class, "start", THREADS).value();
    int warm = 0;
    for (int version = 1; version <= RELOADS; version++) {
      if (version % SAVED_EVERY == 0) {
        Files.writeString(file, rules(version));
        app.awaitLog("outer: changed", "-> " + timeout(version));
      } else {
        app.rewriteRules(rules(version));
        jvm.loadAgent(Build.agentJar().toString(), file.toString());
      }
      warm = version == 200 ? app.call(Load.class, "liveKilobytes").number() : warm;
    }
    jvm.detach();
    app.awaitLogLines(RELOADS, "outer: changed");
    int grown = app.call(Load.class, "liveKilobytes").number() - warm;

    List<String> counts = app.call(Load.class, "stop").texts();
    System.out.println("calls, bodies, answers: " + counts + "; heap grew by " + grown + " KB");
    assertThat(counts).as("calls, bodies run, answers").containsOnly(counts.get(0));
    assertThat(Long.parseLong(counts.get(0))).isGreaterThan(RELOADS);
    assertThat(Cli.status(app, "outer"))
        .containsEntry("IN-FLIGHT", "0/" + THREADS)
        .containsEntry("REJECTED", "0");
    assertThat(grown).as("KB of heap gained in 800 reloads").isLessThan(1024);
    Eventually.passes(
        () ->
            assertThat(app.threads())
                .filteredOn(name -> name.startsWith("resilience-"))
                .containsExactly(
                    "resilience-ask",
                    "resilience-housekeeper",
                    "resilience-log",
                    "resilience-rules",
                    "resilience-watchdog",
                    "resilience-worker"));
  }

  private static String timeout(int version) {
    int seconds = 600 + version;
    return seconds % 60 == 0 ? seconds / 60 + "m" : seconds + "s";
  }
}
