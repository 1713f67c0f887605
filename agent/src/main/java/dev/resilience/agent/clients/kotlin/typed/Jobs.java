package dev.resilience.agent.clients.kotlin.typed;

import kotlin.coroutines.CoroutineContext;
import org.jspecify.annotations.Nullable;

/**
 * Cancellation, which comes with kotlinx.coroutines. This class stands for an application that has
 * only Kotlin's standard library, where nothing can be cancelled.
 */
class Jobs {
  /** The job of one attempt, inside its caller's. */
  interface Scope {
    CoroutineContext context();

    /** Cancels the attempt alone. Its caller's job no longer waits for it. */
    void stop();

    /** Is called once the function has ended. */
    void close();
  }

  /**
   * The subclass goes by name, so that nothing of kotlinx.coroutines is linked where it is absent.
   */
  static Jobs find() {
    try {
      return Class.forName(Jobs.class.getName().replace(".Jobs", ".KotlinxJobs"))
          .asSubclass(Jobs.class)
          .getDeclaredConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | LinkageError absent) {
      return new Jobs();
    }
  }

  /** The exception with which a coroutine was cancelled, or null if it was not. */
  @Nullable Throwable cancellationOf(CoroutineContext context) {
    return null;
  }

  /** Has the action run as soon as the coroutine is cancelled. Returns what undoes that. */
  Runnable onCancel(CoroutineContext context, Runnable action) {
    return () -> {};
  }

  boolean canStop() {
    return false;
  }

  /** Returns null unless {@link #canStop}. */
  @Nullable Scope openScope(CoroutineContext outer) {
    return null;
  }
}
