package dev.resilience.it.brokers;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Signals;
import dev.resilience.it.kinds.StoreServer;
import java.util.ArrayList;
import java.util.List;

/** A broker in a process of its own, which keeps its messages on disk. */
public abstract class BrokerServer implements StoreServer {
  private final int port = Ports.free();
  private final Class<?> client;
  private final List<String> stored = new ArrayList<>();
  private App reader;

  /** The client has a static method {@code takeAll}, which returns what has come since the last. */
  BrokerServer(Class<?> client) {
    this.client = client;
  }

  /** Returns the process that a freeze suspends. */
  abstract long pid();

  /** Adds the libraries that the client needs. */
  public abstract Launch withClient(Launch launch);

  @Override
  public final int port() {
    return port;
  }

  public final String address() {
    return "127.0.0.1:" + port;
  }

  @Override
  public final void freeze() throws Exception {
    Signals.freeze(pid());
  }

  @Override
  public final void thaw() throws Exception {
    Signals.thaw(pid());
  }

  /** Runs the steps while the broker is frozen. */
  final void whileFrozen(Runnable steps) throws Exception {
    freeze();
    try {
      steps.run();
    } finally {
      thaw();
    }
  }

  @Override
  public final List<String> stored() {
    if (reader == null) {
      reader = withClient(App.plain()).start();
    }
    stored.addAll(reader.call(client, "takeAll", port).texts());
    return List.copyOf(stored);
  }

  /** Lists the stored ids that begin with this text. */
  final List<String> stored(String prefix) {
    return stored().stream().filter(id -> id.startsWith(prefix)).toList();
  }

  @Override
  public void close() {
    stop();
    if (reader != null) {
      reader.kill();
    }
  }

  @Override
  public abstract void stop();
}
