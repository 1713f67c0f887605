package dev.resilience.agent.observe.admin;

import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.observe.metrics.Meters;
import dev.resilience.agent.observe.view.Journal;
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
  private static final long POLL_MILLIS = 200;
  private static final long CLOSE_MILLIS = 1000;

  private final Rulebook rulebook;
  private final Journal journal;
  private final Supplier<Meters> meters;
  private final Thread thread = Threads.lasting("admin", this::run);

  private volatile AdminSettings settings;
  private volatile boolean closed;
  private volatile @Nullable Selector waiting;

  /** Only the server's thread uses this. It keeps the history when that thread starts over. */
  private @Nullable Overview history;

  public AdminServer(
      Rulebook rulebook, Journal journal, Supplier<Meters> meters, AdminSettings settings) {
    this.rulebook = rulebook;
    this.journal = journal;
    this.meters = meters;
    this.settings = settings;
  }

  public void start() {
    Threads.start(thread);
  }

  public void configure(AdminSettings next) {
    settings = next;
  }

  /** Also for the JVM's exit, which waits a third of a second for a thread left in a select. */
  public void close() {
    closed = true;
    Selector selector = waiting;
    if (selector != null) {
      selector.wakeup();
    }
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
    CallStack.beginOwnCalls(); // For the life of the thread.
    Environment environment = rulebook.environment;
    Overview overview = history != null ? history : new Overview(rulebook, journal);
    history = overview;
    Pages pages = new Pages(overview, meters, environment.events, () -> settings);
    try (Selector selector = Selector.open();
        Port port = new Port(environment, selector);
        Connections connections = new Connections(environment, selector, pages, journal)) {
      waiting = selector;
      Runnable turn =
          environment.contained(
              () -> {
                port.follow(settings);
                overview.tick();
                connections.serve();
              });
      while (!closed) {
        turn.run();
        Thread.interrupted(); // Some applications interrupt every thread.
        selector.selectedKeys().clear();
        selector.select(POLL_MILLIS);
        Thread.interrupted();
      }
    } catch (IOException e) {
      environment.events.emit(
          Event.of(
              LogSettings.Level.ERROR, "admin", "the admin server has stopped: " + e.getMessage()));
    }
  }
}
