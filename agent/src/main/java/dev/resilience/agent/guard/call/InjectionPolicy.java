package dev.resilience.agent.guard.call;

import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.InjectSettings;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Puts a drill's delay before an attempt's work, and its fault in place of that work. */
final class InjectionPolicy extends Policy {
  private final InjectSettings inject;

  InjectionPolicy(InjectSettings inject) {
    this.inject = inject;
  }

  @Override
  @Nullable Step apply(Call call) {
    if (call.admitter.isHedge
        || call.getsConnection()
        || !isAmong(inject.rate / 100)
        || call.isInStaticInitializer()) {
      return null;
    }
    call.count(Count.INJECTED);
    call.attempt.isDrilled = true;
    call.injectedDelayEnd =
        inject.delay == null || call.admission == Admission.STREAM
            ? 0
            : call.guard.environment.now() + Environment.nanos(inject.delay);
    return afterWait(call);
  }

  /**
   * The delay is part of the attempt, so the call wakes for the slow threshold and the deadline.
   */
  @Override
  Step afterWait(Call call) {
    Attempt attempt = call.attempt;
    long now = call.guard.environment.now();
    if (now >= attempt.slowAt) {
      call.hung();
    }
    if (now >= attempt.deadline) {
      return call.outcome(
          null, new TimeoutException("injected delay"), Expiry.STOPPED, Remedies.ALL);
    }
    if (now < call.injectedDelayEnd) {
      return call.admitter.await(
          this, Math.min(call.injectedDelayEnd, Math.min(attempt.slowAt, attempt.deadline)) - now);
    }
    Object answer = null;
    Throwable fault = inject.exception == null ? null : exception(call, inject.exception);
    if (fault == null && inject.status == null) {
      return Step.RUN;
    }
    if (fault == null && inject.status != null) {
      try {
        answer = Operations.remote(call.operation).injectedStatus(call, inject.status);
      } catch (Throwable thrownForStatus) {
        fault = thrownForStatus;
      }
    }
    return call.injected(answer, fault);
  }

  /** The injected exception, or null, after a warning, if the call cannot throw it. */
  private static @Nullable Throwable exception(Call call, String className) {
    WovenMethod method = call.operation().woven;
    String problem;
    try {
      Class<? extends Throwable> type = load(className, method).asSubclass(Throwable.class);
      if (RuntimeException.class.isAssignableFrom(type)
          || Error.class.isAssignableFrom(type)
          || call.operation().mayThrow(type)) {
        Throwable fault =
            call.operation().injectedException(type, call.guard().says("injected this fault"));
        fault.addSuppressed(new Injected());
        return fault;
      }
      problem = "the call does not declare it";
    } catch (ClassNotFoundException | ClassCastException | LinkageError e) {
      problem = "the application has no such exception class";
    } catch (ReflectiveOperationException e) {
      problem = "it has no public constructor that takes a message or nothing";
    }
    call.warnOnce("cannot inject " + className + ": " + problem);
    return null;
  }

  private static Class<?> load(String className, WovenMethod method) throws ClassNotFoundException {
    ClassLoader loader = method.type().getClassLoader();
    try {
      return Class.forName(className, false, loader);
    } catch (ClassNotFoundException e) {
      return Class.forName(className, false, Thread.currentThread().getContextClassLoader());
    }
  }
}
