package dev.resilience.it.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Jvm;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One command of the jar on one file, under caps on heap and time. The time is the processor's, so
 * a busy machine does not use it up.
 */
public record CappedRun(int status, String out, String err, Duration processorTime) {
  private static final Duration TIME = Duration.ofSeconds(20);

  public static CappedRun of(int heapMegabytes, String command, String content) {
    try (Jvm jvm =
        App.plain()
            .flags("-Xmx" + heapMegabytes + "m")
            .file("a.yml", content)
            .run("-jar", Build.agentJar().toString(), command, "a.yml")) {
      AtomicReference<Duration> used = new AtomicReference<>(Duration.ZERO);
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(10))
          .atMost(Eventually.PATIENCE.multipliedBy(3))
          .until(
              () -> {
                ProcessHandle.of(jvm.pid())
                    .flatMap(process -> process.info().totalCpuDuration())
                    .ifPresent(used::set);
                assertThat(used.get()).as("processor time").isLessThan(TIME);
                return !jvm.isAlive();
              });
      return new CappedRun(jvm.awaitExit(), jvm.stdout(), jvm.log(), used.get());
    }
  }

  public static String lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
  }
}
