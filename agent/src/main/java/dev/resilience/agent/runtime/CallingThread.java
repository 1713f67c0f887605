package dev.resilience.agent.runtime;

import dev.resilience.agent.boot.Privileged;
import java.util.regex.Pattern;

/** Tells what the current thread is used for, and whether the JVM is shutting down. */
public final class CallingThread {
  /** Matches the end of a class's name, so that it finds shaded copies too. */
  private static final Pattern EVENT_LOOP =
      Pattern.compile(
          "(netty\\.channel\\..*EventLoop"
              + "|xnio\\.nio\\.WorkerThread"
              + "|\\.reactor\\.(AbstractIOReactor|IOReactorWorker)"
              + "|HttpClientImpl\\$SelectorManager"
              + "|client\\.impl\\.nio\\.NioLoop"
              + "|java\\.awt\\.EventDispatchThread"
              + "|com\\.sun\\.glass\\.ui\\..*)$");

  private static final Thread NO_HOOK = Threads.create("never-started", () -> {});

  private CallingThread() {}

  /** Whether many connections or tasks depend on this thread, so that it must not block. */
  public static boolean isEventLoop() {
    for (Class<?> implemented : Thread.currentThread().getClass().getInterfaces()) {
      if (implemented.getName().endsWith("reactor.core.scheduler.NonBlocking")) {
        return true;
      }
    }
    return isInside(EVENT_LOOP);
  }

  /** Whether the current thread is inside a class whose name has a match for the pattern. */
  public static boolean isInside(Pattern className) {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (className.matcher(frame.getClassName()).find()) {
        return true;
      }
    }
    return false;
  }

  /** Whether the thread has been interrupted, or the JVM has begun to shut down. */
  public static boolean isToldToEnd() {
    if (Thread.currentThread().isInterrupted()) {
      return true;
    }
    try {
      Privileged.get(() -> Runtime.getRuntime().removeShutdownHook(NO_HOOK));
      return false;
    } catch (IllegalStateException shutdownInProgress) {
      return true;
    }
  }
}
