package dev.resilience.agent.protocols.http;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.concurrent.CompletableFuture;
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
   * Notes that the current thread hands over this call of the client's, and returns the token of
   * the method that does so. A timeout around that method cancels a read that has no answer yet. A
   * write goes on, since the timeout would lose it.
   *
   * @param callback the method's only argument, whose interface has an "on" method for each outcome
   */
  public @Nullable ResilienceCall begin(
      Object call, String method, Runnable cancel, Class<?> type, @Nullable Object callback) {
    if (callback == null) {
      return null; // The client reports that itself.
    }
    origins.putIfAbsent(call, new Origin());
    if (!Repeats.isSafe(method) || CallStack.current().deadline() == Environment.NEVER) {
      return null;
    }
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    Interposed.Handler noteAnswer =
        (name, arguments, own) -> {
          if (name.startsWith("on")) {
            answered.complete(true);
          }
          return own.call();
        };
    ResilienceCall token =
        onExit(
            returned -> {
              if (returned) {
                CallStack.current().cancelOnTimeout(answered, cancel);
              }
            });
    token.replacements = new Object[] {Interposed.before(callback, type, noteAnswer)};
    return token;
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
