package dev.resilience.it.hunt.run;

import dev.resilience.it.hunt.generate.Scenario;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import legacy.hunt.run.Threads;

/** The servers and JVMs of a hunt. It can run as many batches at once as it has guarded JVMs. */
public final class Rig implements AutoCloseable {
  private final Servers servers = new Servers();
  private final List<GuardedJvm> jvms = new ArrayList<>();
  private final BlockingQueue<GuardedJvm> idle = new LinkedBlockingQueue<>();

  public Rig(int guardedJvms) throws Exception {
    for (int i = 0; i < guardedJvms; i++) {
      jvms.add(new GuardedJvm());
    }
    idle.addAll(jvms);
  }

  /** Runs scenarios that have the same disturbance, under the agent. */
  public List<Verdict> run(List<Scenario> scenarios) throws Exception {
    List<Scenario> compared =
        scenarios.stream().filter(each -> each.strictness().changesNothing()).distinct().toList();
    GuardedJvm jvm = idle.take();
    try {
      return jvm.run(
          servers.prepare(scenarios, jvm.app), Threads.start(() -> runWithoutAgent(compared)));
    } finally {
      idle.add(jvm);
    }
  }

  public List<Verdict> runWithoutAgent(List<Scenario> scenarios) throws Exception {
    Batch batch = new Batch(servers.prepare(scenarios, servers.plain));
    batch.work(Duration.ZERO);
    batch.recover();
    return batch.judgeAndClose(List::of, List.of(), List.of());
  }

  /** Detaches each agent, and returns what is wrong with its JVM as a whole. */
  public List<String> finish() throws InterruptedException {
    List<String> troubles = new ArrayList<>();
    for (GuardedJvm jvm : jvms) {
      troubles.addAll(jvm.finish());
    }
    return troubles;
  }

  /** The first guarded JVM's folder, with its rules and its log. */
  public Path folder() {
    return jvms.get(0).app.folder();
  }

  @Override
  public void close() throws Exception {
    try (servers) {
      jvms.forEach(jvm -> jvm.app.close());
    }
  }
}
