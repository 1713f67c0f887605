package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** One JMH benchmark, in JVMs of its own with default flags. */
final class Jmh {
  /** For one call. */
  record Cost(double nanos, double error, double bytes) {
    @Override
    public String toString() {
      return Bench.format("%,.0f ± %,.0f ns, %,.0f B", nanos, error, bytes);
    }
  }

  private final Path folder = Build.newFolder();
  private final ChainedOptionsBuilder options = new OptionsBuilder();

  private Jmh(Class<?> type, String method) {
    options
        .include(type.getName() + "." + method + "$")
        .mode(Mode.AverageTime)
        .timeUnit(TimeUnit.NANOSECONDS)
        .forks(Bench.size(2, 1))
        .warmupIterations(Bench.size(3, 0))
        .warmupTime(TimeValue.milliseconds(600))
        .measurementIterations(Bench.size(4, 1))
        .measurementTime(TimeValue.milliseconds(Bench.size(400, 10)))
        .addProfiler(GCProfiler.class)
        .shouldFailOnError(true)
        .output(folder.resolve("jmh.txt").toString())
        .jvmArgs("-Dcsp.sentinel.log.dir=" + folder);
  }

  static Jmh peer(String method) {
    return new Jmh(PeerCalls.class, method);
  }

  static Jmh agent(String method, String rules) throws IOException {
    Jmh jmh = new Jmh(AgentCalls.class, method);
    Path file =
        Files.writeString(jmh.folder.resolve("rules.yml"), "log: {file: agent.log}\n" + rules);
    jmh.options.jvmArgsAppend("-javaagent:" + Build.agentJar() + "=" + file + ",strict");
    return jmh;
  }

  Jmh threads(int count) {
    options.threads(count);
    return this;
  }

  Jmh param(String name, int value) {
    options.param(name, Integer.toString(value));
    return this;
  }

  Cost run() throws IOException, RunnerException {
    System.setProperty("jmh.ignoreLock", "true");
    RunResult result = new Runner(options.build()).runSingle();
    if (Files.exists(folder.resolve("rules.yml"))) {
      assertThat(folder.resolve("agent.log"))
          .content()
          .containsPattern("woven \\S*(Prices|HttpClientImpl) ")
          .doesNotContain("agent fault");
    }
    return new Cost(
        result.getPrimaryResult().getScore(),
        result.getPrimaryResult().getScoreError(),
        result.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
  }
}
