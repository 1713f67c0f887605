package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Expiry;
import dev.resilience.agent.guard.call.Operations;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.Stoppable;
import org.jspecify.annotations.Nullable;

/**
 * Work that passes no enforcing guard here, but has a deadline, shadow rules, or inner calls that
 * must know of it.
 */
class WatchedFrame extends Frame {
  /** Work that is run directly, not by woven code. */
  interface Body {
    @Nullable Object run() throws Throwable;
  }

  /** What a rollback or a close gets, inside a call that has run out of time. */
  private static final long GRACE_NANOS = 2_000_000_000;

  private final Stoppable stoppable;
  private final @Nullable Call owner;

  /** The guard that a stall counts against, if this frame has an idle timeout. */
  private @Nullable Guard idleGuard;

  private long idleDeadline = Environment.NEVER;

  /** The guard whose timeout bounds this frame, although the work does not count there. */
  private @Nullable Guard timedBy;

  /** The deadline that the frame has apart from those of the calls around it. */
  private long ownDeadline = Environment.NEVER;

  /** What the woven method was called on, if the work has one. */
  @Nullable Object receiver;

  WatchedFrame(FrameStack stack, Environment environment, Stoppable work, @Nullable Call owner) {
    super(stack);
    this.stoppable = work;
    this.owner = owner;
    this.wantsResult = true;
    push(environment, work);
  }

  /** Runs a part of a call, such as a later attempt or a fallback, up to a deadline. */
  static Outcome run(Call owner, Stoppable work, long deadline, AttemptRecord record, Body body) {
    WatchedFrame frame =
        new WatchedFrame(FrameStack.current(), owner.guard().environment, work, owner);
    frame.record = record;
    return frame.run(deadline, null, body);
  }

  /** Runs the work in this frame. The shadows are those that it has passed, and outlive it. */
  final Outcome run(long stopAt, @Nullable ShadowDriver passed, Body body) {
    shadows = passed;
    start(stopAt);
    Object result = null;
    Throwable thrown = null;
    try {
      result = body.run();
    } catch (Throwable failure) {
      thrown = failure;
    }
    return new Outcome(result, thrown, close(), false);
  }

  /** Has the guard's timeout bound work that the guard neither admits nor counts. */
  final void boundBy(Guard guard) {
    timedBy = guard;
    ownDeadline = Environment.after(environment.now(), guard.plan().timeoutNanos);
  }

  /** Starts under the deadline of the enclosing call, and the guard's idle timeout if given. */
  final WatchedFrame inherit(@Nullable Guard guard) {
    long stopAt = deadline;
    if (stopAt != Environment.NEVER || guard != null) {
      long now = environment.now();
      if (now >= stopAt && parent != null) {
        stopAt = Math.max(stopAt, parent.latestDeadline());
      }
      if (stoppable.whenLate() == Stoppable.WhenLate.GRACE || (now >= stopAt && stack.isExempt())) {
        stopAt = Math.max(stopAt, now + GRACE_NANOS);
      }
      if (now >= stopAt) {
        shareRespite();
        skip =
            stoppable.whenLate() == Stoppable.WhenLate.REFUSE
                && !StaticInitializers.areRunningHere();
      }
      if (guard != null) {
        idleGuard = guard;
        idleDeadline = Environment.after(now, guard.plan().idleNanos);
      }
    }
    ownDeadline = Math.min(ownDeadline, idleDeadline);
    startWatch(Environment.NEVER, Math.min(stopAt, ownDeadline));
    left = false;
    return this;
  }

  final void start(long stopAt) {
    ownDeadline = stopAt;
    startWatch(Environment.NEVER, Math.min(deadline, stopAt));
    left = false;
  }

  @Override
  final long latestDeadline() {
    long own = ownDeadline;
    if (owner != null && stoppable == owner.operation()) {
      own = Math.max(own, owner.latestDeadline());
    } else if (timedBy != null) {
      own = Operations.remote(stoppable).putOff(own, timedBy.plan().timeoutNanos);
    }
    return Math.max(deadline, parent == null ? own : Math.min(own, parent.latestDeadline()));
  }

  @Override
  void releaseHoldings() {
    synchronized (stack) {
      abandonShadows();
    }
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    Throwable timeout;
    try {
      timeout = end(result, thrown, arguments);
    } catch (Throwable fault) {
      environment.events.fault(stoppable.getClass().getName(), fault);
      timeout = skip ? fault : null;
    }
    if (timeout != null) {
      throw timeout;
    }
    return KEEP;
  }

  private @Nullable Throwable end(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    Guard stalled = deadline == idleDeadline ? idleGuard : null;
    Guard timedOut = deadline == ownDeadline ? timedBy : null;
    if (skip) {
      innerStopped(null);
    }
    Expiry expiry = close();
    endShadows(result, thrown, arguments);
    if (stalled != null && expiry != Expiry.IN_TIME) {
      stalled.recordStall();
    }
    if (!skip && !Operations.isCutShort(stoppable, expiry, thrown)) {
      return null;
    }
    if (result != null && !Operations.code(stoppable).isShared(receiver, result, null)) {
      stoppable.discard(result);
    }
    if (timedOut != null) {
      return Operations.timedOut(
          stoppable, timedOut.saysTimedOut(timedOut.plan().timeoutNanos), thrown);
    }
    return Operations.timedOut(
        stoppable,
        stalled != null
            ? stalled.saysStalled(stalled.plan().idleNanos)
            : "resilience: stopped the call: an outer timeout passed" + whoseTimeout(),
        thrown);
  }

  /** The outer call's caller may get this exception, and must learn which rule to look at. */
  private String whoseTimeout() {
    String outermost = "";
    long now = environment.now();
    for (Frame frame = stack.top; frame != null && now >= frame.deadline; frame = frame.parent) {
      Call call = frame.call();
      if (call != null && call.timeoutNanos() != Environment.NEVER) {
        String length = Durations.text(call.timeoutNanos());
        outermost = " (timeout of " + length + " in rule " + call.plan().rule.name + ")";
      }
    }
    return outermost;
  }

  final Expiry close() {
    left = true;
    unwind();
    Expiry expiry = endWatch();
    pop();
    return expiry;
  }

  @Override
  final void abandon() {
    close();
    releaseHoldings();
  }

  @Override
  final @Nullable Call call() {
    return owner;
  }

  @Override
  public final void onSlow() {}
}
