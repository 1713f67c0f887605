package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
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
  /** What is known of the thread that hands a call over. */
  private static final class Origin {
    final String thread = Thread.currentThread().getName();
    final @Nullable PatientCaller patientCaller = PatientCaller.current();
    final boolean isStaticInitializer = StaticInitializers.areRunningHere();
  }

  private final WeakIdentityMap<Object, Origin> origins = new WeakIdentityMap<>();

  /**
   * Notes that the current thread hands over this call of the client's. Returns whether a timeout
   * around it is to cancel it. A write goes on, since the timeout would lose it.
   */
  public boolean note(Object call, String method) {
    origins.putIfAbsent(call, new Origin());
    return Repeats.isSafe(method) && CallStack.current().deadline() != Environment.NEVER;
  }

  /** Tells a call's request who has asked for it. Returns false if the call was not handed over. */
  public boolean explain(Object call, TypedRequest<?> request) {
    Origin origin = origins.get(call);
    if (origin != null) {
      request.caller = origin.thread;
      request.isForStaticInitializer = origin.isStaticInitializer;
    }
    return origin != null;
  }

  /** Has the current thread work for the call's {@link PatientCaller} until the token's exit. */
  public @Nullable ResilienceCall takeOver(@Nullable Object call) {
    Origin origin = call == null ? null : origins.get(call);
    if (origin == null || origin.patientCaller == null) {
      return null;
    }
    PatientCaller previous = PatientCaller.replace(origin.patientCaller);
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
