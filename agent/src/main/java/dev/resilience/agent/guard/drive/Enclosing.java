package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Operation;
import dev.resilience.agent.guard.Route;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The attempts that a subscription is inside. It travels with the subscription, and stands in for
 * the thread's {@link CallStack} where an inner call begins later or on another thread.
 */
public final class Enclosing {
  /** Ends the chain of a method that recurses without end. */
  private static final int MAX_DEPTH = 64;

  final RetryMark mark;
  private final @Nullable Enclosing outer;
  private final int depth;
  private final List<Call> calls = new ArrayList<>(1);
  private final @Nullable Bulkhead held;

  /** The attempt that this thread is beginning, in {@link Attempts#attempt} or a fallback. */
  public static Enclosing here(@Nullable Enclosing outer) {
    return outer != null && outer.depth >= MAX_DEPTH
        ? outer
        : new Enclosing(Objects.requireNonNull(CallStack.current().top), outer);
  }

  private Enclosing(Frame frame, @Nullable Enclosing outer) {
    this.outer = outer;
    depth = outer == null ? 1 : outer.depth + 1;
    Call call = frame.call();
    mark = call == null && outer != null ? outer.mark : frame.retryMark();
    Bulkhead bulkhead = call == null ? null : call.bulkhead();
    held = bulkhead != null && frame.holds(bulkhead) ? bulkhead : null;
    if (call != null) {
      calls.add(call);
    }
    if (frame.shadows != null) {
      calls.addAll(frame.shadows.calls());
    }
  }

  /** The route without the guards that this logical call has already passed. */
  Route unpassed(Route route, Operation inner) {
    List<Guard> shadows = new ArrayList<>(route.shadows);
    shadows.removeIf(shadow -> hasPassed(shadow, inner));
    return new Route(
        route.guard == null || hasPassed(route.guard, inner) ? null : route.guard, shadows);
  }

  private boolean hasPassed(Guard guard, Operation inner) {
    for (Call call : calls) {
      if (Frame.isSameCall(call, guard, inner)) {
        return true;
      }
    }
    return outer != null && outer.hasPassed(guard, inner);
  }

  boolean holds(@Nullable Bulkhead bulkhead) {
    return (held != null && held == bulkhead) || (outer != null && outer.holds(bulkhead));
  }
}
