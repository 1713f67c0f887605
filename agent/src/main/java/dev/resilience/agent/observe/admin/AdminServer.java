package dev.resilience.agent.observe.admin;

import dev.resilience.agent.observe.metrics.Meters;
import dev.resilience.agent.observe.view.Overview;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.rules.AdminSettings;
import dev.resilience.rules.LogSettings;
import java.io.IOException;
import java.nio.channels.Selector;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves every client from one thread that never waits for any of them. */
public final class AdminServer {
  /** The thread looks for news this often while it has a client, or a port to open. */
  private static final long POLL_MILLIS = 400;

  /** This tells a select to wait until it is woken. */
  private static final long UNTIL_WOKEN = 0;

  private static final long CLOSE_MILLIS = 1000;

  private final Overview overview;

  private final Supplier<Meters> meters;
  private final Thread thread = Threads.lasting("admin", this::run);

  private volatile AdminSettings settings;
  private volatile boolean closed;
  private volatile @Nullable Selector waiting;

  public AdminServer(Overview overview, Supplier<Meters> meters, AdminSettings settings) {

    this.overview = overview;

    this.meters = meters;
    this.settings = settings;
  }

  public void start() {
    Threads.start(thread);
  }

  public void configure(AdminSettings next) {
    settings = next;
    wake();
  }

  private void wake() {
    Selector selector = waiting;
    if (selector != null) {
      selector.wakeup();
    }
  }

  /** Is also called at the JVM's exit, which would wait 300 ms for a thread left in a select. */
  public void close() {
    closed = true;
    wake();
    try {
      thread.join(CLOSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    if (closed) {
      return;
    }
    CallStack.beginOwnCalls(); // No rule ever covers this thread.
    Environment environment = overview.rulebook.environment;
    Pages pages = new Pages(overview, meters, () -> settings);
    try (Selector selector = Selector.open();
        Port port = new Port(environment, selector);
        Connections connections = new Connections(environment, selector, pages)) {
      waiting = selector;
      Runnable turn =
          environment.contained(
              () -> {
                port.follow(settings);
                connections.serve();
              });
      while (!closed) {
        turn.run();
        Thread.interrupted(); // Some applications interrupt every thread.
        selector.selectedKeys().clear();
        boolean isIdle = port.isOpenAt(settings) && connections.isEmpty();
        selector.select(isIdle ? UNTIL_WOKEN : POLL_MILLIS);
        Thread.interrupted();
      }
    } catch (IOException e) {
      environment.events.emit(
          Event.of(
              LogSettings.Level.ERROR, "admin", "the admin server has stopped: " + e.getMessage()));
    }
  }
}
