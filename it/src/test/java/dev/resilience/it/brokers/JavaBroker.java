package dev.resilience.it.brokers;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import java.nio.file.Path;

/** A broker in a JVM. A stop kills it, and it starts again in the same folder. */
abstract class JavaBroker extends BrokerServer {
  private final Path folder = Build.newFolder();
  private Jvm node;

  JavaBroker(Class<?> client) {
    super(client);
  }

  abstract Jvm run(Launch launch);

  @Override
  public final void restart() {
    node = run(App.plain().in(folder));
    try {
      Ports.awaitListening(getClass().getSimpleName(), port());
    } catch (RuntimeException notStarted) {
      stop();
      throw new AssertionError("the broker did not start" + node, notStarted);
    }
  }

  @Override
  public final void stop() {
    node.kill();
  }

  @Override
  final long pid() {
    return node.pid();
  }
}
