package dev.resilience.agent.clients.rxjava;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Site;
import java.util.concurrent.TimeUnit;

/**
 * Drops the error of a source that the agent has stopped. RxJava 2 and 3 would give it to the
 * thread's handler of uncaught exceptions, which may end the process. Such an error does not say
 * where it comes from, so each stop excuses one error for a time.
 */
public final class LateErrors {
  private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(5);

  /** The class's monitor guards both. */
  private static int expected;

  private static long expectedUntil;

  private LateErrors() {}

  public static Pointcut pointcut() {
    return new NamedMethods("timeouts of RxJava")
        .add("io.reactivex.plugins.RxJavaPlugins", LateErrors::adapter, "onError")
        .add("io.reactivex.rxjava3.plugins.RxJavaPlugins", LateErrors::adapter, "onError");
  }

  static synchronized void expectOne(Environment environment) {
    long now = environment.now();
    expected = now < expectedUntil ? expected + 1 : 1;
    expectedUntil = now + PATIENCE_NANOS;
  }

  private static synchronized boolean takeOne(long now) {
    if (expected <= 0 || now >= expectedUntil) {
      return false;
    }
    expected--;
    return true;
  }

  /**
   * RxJava's own exceptions report a mistake in the application, such as a missing error handler.
   */
  private static Adapter adapter(Site site) {
    return (none, arguments) ->
        arguments != null
                && arguments[0] instanceof Exception
                && !arguments[0].getClass().getName().startsWith("io.reactivex.")
                && takeOne(site.rulebook.environment.now())
            ? Skipped.returning(null)
            : null;
  }
}
