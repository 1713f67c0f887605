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
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves every client from one thread that never waits for any of them. */
public final class AdminServer {
  private static final long POLL_MILLIS = 200;
  private static final long CLOSE_MILLIS = 1000;

  /** The application's main method gets this long to make its network settings. */
  private static final long SET_UP_NANOS = 1_000_000_000;

  private final Rulebook rulebook;
  private final Journal journal;
  private final Supplier<Meters> meters;
  private final Thread thread = Threads.lasting("admin", this::run);

  /** The JVM's main thread, if it had not yet reached the application when this server was made. */
  private final @Nullable Thread launcher =
      isBeforeMain(Thread.currentThread()) ? Thread.currentThread() : null;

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
    LockSupport.unpark(thread);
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

  /** Says whether the thread is starting an agent, or loading the application's main class. */
  private static boolean isBeforeMain(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    return stack.length > 0
        && (stack[stack.length - 1].getMethodName().equals("loadClassAndCallPremain")
            || stack[stack.length - 1].getClassName().equals("sun.launcher.LauncherHelper"));
  }

  /**
   * The JVM's first selector and first address fix its selector provider, its hosts file and its
   * choice of IP version. An application may set those at the top of its main method.
   */
  private void awaitMain(Environment environment) {
    long launchingAt = environment.now();
    while (launcher != null && !closed && environment.now() - launchingAt < SET_UP_NANOS) {
      Threads.pause(SET_UP_NANOS / 10);
      launchingAt = isBeforeMain(launcher) ? environment.now() : launchingAt;
    }
  }

  private void run() {
    CallStack.beginOwnCalls(); // For the life of the thread.
    Environment environment = rulebook.environment;
    if (history == null) {
      history = new Overview(rulebook, journal);
      awaitMain(environment);
    }
    if (closed) {
      return;
    }
    Overview overview = history;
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
