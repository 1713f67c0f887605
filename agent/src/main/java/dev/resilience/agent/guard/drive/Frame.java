package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Call;
import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Expiry;
import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Operation;
import dev.resilience.agent.guard.Stoppable;
import dev.resilience.agent.guard.deadline.Interrupts;
import dev.resilience.agent.guard.deadline.Stop;
import dev.resilience.agent.guard.deadline.Watch;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.rules.Rule;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A call on a thread's {@link CallStack}. Its link to the call that it is inside gives inner
 * deadlines, retries that do not multiply, and one passage of a guard for each logical call.
 */
@SuppressWarnings("NullAway.Init") // push() sets the environment.
abstract class Frame extends ResilienceCall implements Watch.Watched {
  private static final int MAX_STARTED = 1024;

  final CallStack stack;
  Environment environment;
  @Nullable Frame parent;
  @Nullable Stoppable work;
  @Nullable Shadows shadows;
  @Nullable RetryMark retryMark;
  long deadline = Environment.NEVER;

  private final int depth;
  private final Watch watch;
  private boolean innerStopped;
  private @Nullable Object innerHungAddress;

  /** Set by the watchdog, under its claim. */
  private volatile @Nullable Stop stop;

  /** Async calls that the attempt began. They outlive it, unless it times out. */
  private volatile @Nullable Set<Started> started;

  /** Makes a frame for the place just above the stack's top. */
  Frame(CallStack stack) {
    this.stack = stack;
    this.depth = stack.top == null ? 0 : stack.top.depth + 1;
    this.watch = stack.watchAt(depth);
  }

  /** The call that is passing a guard in this frame. */
  abstract @Nullable Call call();

  /** Ends the frame without an outcome. */
  abstract void abandon();

  /** Offers the time that was read to check the deadline. */
  void endedInTime(long now) {}

  final void push(Environment environment, Stoppable work) {
    if (this.environment != environment) { // Spares the write barrier.
      this.environment = environment;
    }
    this.work = work;
    parent = stack.top;
    deadline = stack.deadline();
    // Until it is handed to woven code, an overflow of the stack must leave it marked as over.
    left = true;
    stack.top = this;
  }

  final void pop() {
    unwind();
    stack.top = parent;
    parent = null;
    work = null;
    retryMark = null;
    replacements = null;
  }

  /** Ends the inner calls whose exit never came. */
  final void unwind() {
    while (stack.top != this && stack.top != null) {
      stack.top.abandon();
    }
  }

  final void startWatch(long slowAt, long stopAt) {
    deadline = stopAt;
    watch.arm(environment, this, slowAt, stopAt);
    if (parent != null && parent.deadline != Environment.NEVER) {
      // The outer call may have been interrupted just now. That must not reach into a driver.
      parent.watch.awaitQuiet();
      Interrupts.takeBack();
    }
  }

  final Expiry endWatch() {
    watch.disarm();
    return deadline == Environment.NEVER ? Expiry.IN_TIME : endDeadline();
  }

  private Expiry endDeadline() {
    long now = environment.now();
    boolean late = now >= deadline;
    deadline = parent == null ? Environment.NEVER : parent.deadline;
    if (!late) {
      if (started != null) {
        started = null;
      }
      endedInTime(now);
      return Expiry.IN_TIME;
    }
    Stop begun = stop;
    boolean stopped = (begun != null && begun.finish()) || innerStopped;
    stopped |= expireStarted();
    if (stopped && parent != null && now >= parent.deadline) {
      parent.innerStopped(hungAddress());
    }
    stop = null;
    started = null;
    innerStopped = false;
    innerHungAddress = null;
    return stopped ? Expiry.STOPPED : Expiry.LATE;
  }

  final void innerStopped(@Nullable Object address) {
    innerStopped = true;
    if (address != null) {
      innerHungAddress = address;
    }
  }

  /** The peer that hung past the deadline. Using it again would only hang, or repeat a request. */
  final @Nullable Object hungAddress() {
    Stop begun = stop;
    Object own = begun == null ? null : begun.hungAddress();
    return own != null ? own : innerHungAddress;
  }

  @Override
  public final long onDeadline(long now) {
    Stoppable stoppable = work;
    if (stoppable == null || !stack.thread.isAlive()) {
      return Environment.NEVER;
    }
    expireStarted();
    if (left || stack.top != this) {
      // An inner call has the same deadline, and knows better how to stop.
      return now + Stop.RETRY_NANOS;
    }
    Stop begun = stop;
    if (begun == null) {
      begun = new Stop(stack.thread, stack.socket, stoppable);
      stop = begun;
    }
    return begun.press(environment, now);
  }

  /** Notes an async call, to be stopped if this frame or one that it is inside times out. */
  final void adopt(Started async) {
    for (Frame frame = this;
        frame != null && frame.deadline != Environment.NEVER;
        frame = frame.parent) {
      Set<Started> calls = frame.started;
      if (calls == null) {
        calls = ConcurrentHashMap.newKeySet();
        frame.started = calls;
      }
      if (calls.size() < MAX_STARTED) {
        calls.add(async);
        async.leaveWhenDone(calls);
      }
    }
  }

  private boolean expireStarted() {
    Set<Started> calls = started;
    boolean any = false;
    if (calls != null) {
      for (Started async : calls) {
        any |= async.expire();
      }
    }
    return any;
  }

  final RetryMark retryMark() {
    if (retryMark == null) {
      retryMark = new RetryMark(parent == null ? null : parent.retryMark());
    }
    return retryMark;
  }

  final boolean passes(Guard guard, Operation inner) {
    Call call = call();
    return (call != null && isSameCall(call, guard, inner))
        || (shadows != null && shadows.pass(guard, inner));
  }

  /** Under {@code per: target} a wrapper or a superclass has another guard, but the same name. */
  static boolean isSameCall(Call outer, Guard guard, Operation inner) {
    return outer.guard() == guard
        || (outer.plan().rule.kind == Rule.Kind.METHOD
            && outer.guard().name.equals(guard.name)
            && outer.operation().reentry.name().equals(inner.reentry.name()));
  }

  final boolean holds(Bulkhead bulkhead) {
    Call call = call();
    return (call != null && call.holds(bulkhead)) || (shadows != null && shadows.hold(bulkhead));
  }

  /** Shadow rules see the first attempt, which is what the target itself answered. */
  final void endShadows(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    Shadows seen = shadows;
    if (seen != null) {
      shadows = null;
      seen.end(result, thrown, arguments);
    }
  }

  final void abandonShadows() {
    Shadows seen = shadows;
    if (seen != null) {
      shadows = null;
      seen.abandon();
    }
  }
}
