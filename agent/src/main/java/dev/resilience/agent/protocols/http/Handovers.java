package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows requests that the application hands to a client's own threads. Each keeps the name of the
 * thread that asked for it, and may wait if that thread's calls may.
 */
public final class Handovers {
  private final WeakIdentityMap<Object, String> threads = new WeakIdentityMap<>();
  private final WeakIdentityMap<Object, PatientCaller> patientCallers = new WeakIdentityMap<>();

  /**
   * Notes that the current thread hands over this call of the client's. Returns whether a timeout
   * around it is to cancel it. A write goes on, since the timeout would lose it.
   */
  public boolean note(Object call, String method) {
    threads.putIfAbsent(call, Thread.currentThread().getName());
    PatientCaller caller = PatientCaller.current();
    if (caller != null) {
      patientCallers.putIfAbsent(call, caller);
    }
    return Repeats.isSafe(method) && CallStack.current().deadline() != Environment.NEVER;
  }

  /** Returns the name of the thread that handed the call over, or null if none did. */
  public @Nullable String threadOf(Object call) {
    return threads.get(call);
  }

  /** Has the current thread work for the call's {@link PatientCaller} until the token's exit. */
  public @Nullable ResilienceCall takeOver(@Nullable Object call) {
    PatientCaller caller = call == null ? null : patientCallers.get(call);
    if (caller == null) {
      return null;
    }
    PatientCaller previous = PatientCaller.replace(caller);
    return onExit(returned -> PatientCaller.replace(previous));
  }

  /**
   * Returns the token of a handover that runs with these arguments, and whose call a timeout around
   * it cancels.
   */
  public static ResilienceCall cancelOnTimeout(
      CompletionStage<?> end, Runnable cancel, Object... arguments) {
    ResilienceCall token =
        onExit(
            returned -> {
              if (returned) {
                CallStack.current().cancelOnTimeout(end, cancel);
              }
            });
    token.replacements = arguments;
    return token;
  }

  private static ResilienceCall onExit(Consumer<Boolean> action) {
    return new ResilienceCall() {
      @Override
      public Object exit(
          @Nullable Object result,
          @Nullable Throwable thrown,
          @Nullable Object @Nullable [] arguments) {
        action.accept(thrown == null);
        return KEEP;
      }
    };
  }
}
