package dev.resilience.it.hunt.run;

import dev.resilience.it.harness.App;
import dev.resilience.it.hunt.generate.Disturbance;
import dev.resilience.it.hunt.generate.Rule;
import dev.resilience.it.hunt.judge.Period;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import legacy.hunt.run.Threads;

/** A JVM with the agent, which runs one batch at a time. */
final class GuardedJvm {
  /** Even a few runs must last long enough for a disturbance to strike them. */
  private static final Duration DISTURBED_SPREAD = Duration.ofMillis(1500);

  private static final Duration SPREAD_OF_EACH = Duration.ofMillis(5);

  final App app = ApplicationJvm.start(App.withRules("rules: []"));

  private final AgentControl agent = new AgentControl(app);

  GuardedJvm() throws Exception {}

  List<Verdict> run(List<Run> runs, Future<List<Verdict>> withoutAgent) throws Exception {
    Batch batch = new Batch(runs);
    Disturbance disturbance = runs.get(0).scenario.disturbance();
    List<String> rules = batch.rules(Optional::of);
    agent.attach(rules);

    Disturber disturber = new Disturber(app, agent, rules, batch.rules(Rule::afterReload));
    CountDownLatch worked = new CountDownLatch(1);
    Future<List<Period>> disturbing =
        Threads.start(() -> disturber.disturbUntil(worked, disturbance));
    try {
      batch.work(
          disturbance == Disturbance.NONE
              ? SPREAD_OF_EACH.multipliedBy(runs.size())
              : DISTURBED_SPREAD);
    } finally {
      worked.countDown();
    }
    List<Period> disturbed = Threads.await(disturbing);

    agent.attach(batch.rules(rule -> Optional.of(rule.calm())));
    batch.recover();
    return batch.judgeAndClose(agent::guardsInUse, disturbed, Threads.await(withoutAgent));
  }

  /** Detaches, and returns the faults that the agent logged and the threads that it left behind. */
  List<String> finish() throws InterruptedException {
    agent.detach();
    int mostLooks = 3 * ApplicationJvm.PATIENCE_SECONDS * Batch.LOOKS_A_SECOND;
    for (int looks = 0; looks < mostLooks && !agentThreads().isEmpty(); looks++) {
      Thread.sleep(1000 / Batch.LOOKS_A_SECOND);
    }
    return Stream.concat(
            app.logLines(ApplicationJvm.AGENT_FAULT).stream(),
            agentThreads().stream().map(name -> "the thread " + name + " outlives the agent"))
        .toList();
  }

  private List<String> agentThreads() {
    return app.threads().stream().filter(name -> name.startsWith("resilience-")).toList();
  }
}
