package dev.resilience.agent.boot;

import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import org.jspecify.annotations.Nullable;

/**
 * Lets the agent look at classes under a security manager, though it runs on the application's
 * stack. A guarded call itself must never run in here: it would escape its caller's limits.
 */
public final class Privileged {
  /** The agent's own work. */
  public interface Action<T extends @Nullable Object, E extends Exception> {
    @Nullable T run() throws E;
  }

  private Privileged() {}

  /** Returns null if the action does, and throws what it does. */
  @SuppressWarnings({"unchecked", "NullAway"})
  public static <T extends @Nullable Object, E extends Exception> T get(Action<T, E> action)
      throws E {
    if (System.getSecurityManager() == null) {
      return action.run();
    }
    try {
      return AccessController.doPrivileged((PrivilegedExceptionAction<T>) action::run);
    } catch (PrivilegedActionException e) {
      throw (E) e.getException();
    }
  }

  public static @Nullable ClassLoader loaderOf(Class<?> type) {
    return System.getSecurityManager() == null ? type.getClassLoader() : get(type::getClassLoader);
  }

  /** The current thread's permissions, to take to another thread. Null if nothing limits them. */
  public static @Nullable Object limits() {
    return System.getSecurityManager() == null ? null : AccessController.getContext();
  }

  /** Runs the task with no more permissions than {@link #limits} found. */
  public static void runWithin(@Nullable Object limits, Runnable task) {
    if (limits == null) {
      task.run();
      return;
    }
    AccessController.doPrivileged(
        (PrivilegedAction<@Nullable Void>)
            () -> {
              task.run();
              return null;
            },
        (AccessControlContext) limits);
  }
}
