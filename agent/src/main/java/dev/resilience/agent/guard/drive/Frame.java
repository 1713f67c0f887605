package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Expiry;
import dev.resilience.agent.guard.deadline.Interrupts;
import dev.resilience.agent.guard.deadline.Stop;
import dev.resilience.agent.guard.deadline.Watch;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Stoppable;
import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A call on a thread's {@link FrameStack}. Its link to the call that it is inside gives inner
 * deadlines, retries that do not multiply, and one passage of a guard for each logical call.
 */
@SuppressWarnings("NullAway.Init") // push() sets the environment.
abstract class Frame extends ResilienceCall implements Watch.Watched, Stop.Target {
  private static final int MAX_STARTED = 1024;

  /** More than any client tries by itself. Code that tries more often may try until it succeeds. */
  private static final int MAX_REFUSALS = 32;

  private static final long NO_RESPITE = Long.MIN_VALUE;

  final FrameStack stack;
  Environment environment;
  @Nullable Frame parent;
  @Nullable Stoppable work;
  @Nullable ShadowDriver shadows;

  /** Made when first needed, or given by a call that began on another thread. */
  @Nullable AttemptRecord record;

  /**
   * Another thread has worked in an outer transaction of this frame, which had no record to tell.
   */
  boolean touchedElsewhere;

  /** That work may have changed data. */
  boolean changedElsewhere;

  long deadline = Environment.NEVER;

  private final int depth;
  private final Watch watch;

  /** When the second ends that catch and finally blocks get after the attempt's first stop. */
  private volatile long respiteEnd = NO_RESPITE;

  private boolean innerStopped;
  private @Nullable Object innerHungAddress;
  private int refusals;

  /** The watchdog begins the stop, under its claim. */
  private volatile @Nullable Stop stop;

  /** Async calls that the attempt began. They are cancelled if it times out while it waits. */
  private volatile @Nullable Set<StartedWork> started;

  /** Makes a frame for the place just above the stack's top. */
  Frame(FrameStack stack) {
    this.stack = stack;
    this.depth = stack.top == null ? 0 : stack.top.depth + 1;
    this.watch = stack.watchAt(depth);
  }

  /** The call that is passing a guard in this frame. */
  abstract @Nullable Call call();

  /** Ends the frame without an outcome. */
  abstract void abandon();

  /** Gives back the permits of a frame that was lost. Another thread than its own may call it. */
  abstract void releaseHoldings();

  /** The deadline, put off for as long as the body of a request has kept moving. */
  abstract long latestDeadline();

  /** Offers the time that was read to check the deadline. */
  void endedInTime(long now) {}

  final void push(Environment environment, Stoppable work) {
    if (this.environment != environment) { // Spares the write barrier.
      this.environment = environment;
    }
    this.work = work;
    touchedElsewhere = false;
    changedElsewhere = false;
    if (innerStopped || respiteEnd != NO_RESPITE) {
      forgetStop(); // A fallback of the frame's last call was stopped, after its attempt had ended.
    }
    if (stack.top != null) {
      parent = stack.top;
    }
    deadline = stack.deadline();
    // Until it is handed to woven code, an overflow of the stack must leave it marked as over.
    left = true;
    stack.top = this;
  }

  final void pop() {
    unwind();
    stack.top = parent;
    work = null;
    if (parent != null || record != null || replacements != null) { // Spares the write barriers.
      parent = null;
      record = null;
      replacements = null;
    }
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
      Interrupts.clearOurs();
    }
  }

  /** Whether the attempt has run out of time. */
  final boolean isOverdue(long now) {
    return now >= deadline && now >= latestDeadline();
  }

  /** The deadline of work that begins inside this frame now. */
  final long innerDeadline() {
    return Math.max(deadline, respiteEnd);
  }

  /** Whether the attempt has had its first stop, or has begun late inside one that has. */
  final boolean wasStopped() {
    return respiteEnd != NO_RESPITE;
  }

  /** A frame that begins late shares its caller's second for cleaning up, and gets no other. */
  final void shareRespite() {
    if (parent != null) {
      respiteEnd = parent.respiteEnd;
    }
  }

  @Override
  public final void beforeDisturbing(long now) {
    Stoppable stoppable = work;
    if (respiteEnd == NO_RESPITE && stoppable != null && (stoppable instanceof ApplicationCode)) {
      respiteEnd = now + Stop.RESPITE_NANOS;
    }
  }

  @Override
  public final boolean allowsInterrupt(long now) {
    Call call = call();
    return (call == null || call.plan().rule.interruptOnTimeout)
        && (parent == null || !parent.isOverdue(now) || parent.allowsInterrupt(now));
  }

  /** Ends the watch, and returns whether the attempt has left no trace in this frame. */
  final boolean endWatchUndisturbed() {
    watch.disarmUntilNextCall();
    return stack.top == this
        && stop == null
        && started == null
        && record == null
        && !innerStopped
        && !touchedElsewhere;
  }

  final Expiry endWatch() {
    watch.disarm();
    return deadline == Environment.NEVER ? Expiry.IN_TIME : endDeadline();
  }

  private Expiry endDeadline() {
    long now = environment.now();
    // Progress may have put the deadline off after a stop began, which still has to be finished.
    boolean overdue = isOverdue(now);
    boolean late = overdue || stop != null || innerStopped;
    takeOuterDeadline();
    if (!late) {
      if (started != null) {
        started = null;
      }
      endedInTime(now);
      return Expiry.IN_TIME;
    }
    Stop begun = stop;
    boolean stopped = (begun != null && begun.finish()) || innerStopped;
    if (stopped && parent != null && parent.isOverdue(now)) {
      parent.innerStopped(hungAddress());
      parent.beforeDisturbing(now);
    }
    if (stopped) {
      cancelStartedCallsLater();
    }
    forgetStop();
    return stopped ? Expiry.STOPPED : overdue ? Expiry.LATE : Expiry.IN_TIME;
  }

  /** What the frame does after its attempt is bounded only by the calls around it. */
  final void takeOuterDeadline() {
    deadline = parent == null ? Environment.NEVER : parent.deadline;
  }

  private void forgetStop() {
    respiteEnd = NO_RESPITE;
    stop = null;
    started = null;
    innerStopped = false;
    innerHungAddress = null;
    refusals = 0;
  }

  /** Others may wait for the reads that a stopped attempt began, but none may hang for ever. */
  private void cancelStartedCallsLater() {
    Set<StartedWork> calls = started;
    Call call = call();
    if (calls != null && !calls.isEmpty() && call != null) {
      Guard guard = call.guard();
      long timeout = call.plan().timeoutNanos;
      if (timeout <= Environment.NEVER / AsyncAttempt.MAX_TIMEOUTS_HELD) {
        Future<?> unused =
            environment.schedule(
                (AsyncAttempt.MAX_TIMEOUTS_HELD - 1) * timeout,
                () -> calls.forEach(async -> async.expire(guard)));
      }
    }
  }

  final void innerStopped(@Nullable Object address) {
    innerStopped = true;
    if (address != null) {
      innerHungAddress = address;
    }
  }

  /**
   * Whether an operation on this socket is to fail at once, since its peer hung past the deadline.
   * Using it again would only hang, or repeat a request. The refusals are limited, or a loop that
   * tries until it succeeds would never end.
   */
  final boolean refuses(BlockedSocket socket) {
    Object hung = hungAddress();
    if (hung == null || !hung.equals(socket.address()) || refusals == MAX_REFUSALS) {
      return false;
    }
    refusals++;
    return true;
  }

  private @Nullable Object hungAddress() {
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
    long later = Math.max(latestDeadline(), respiteEnd);
    if (now < later) {
      return later;
    }
    if (left || stack.top != this) {
      // An inner call has the same deadline, and knows better how to stop.
      return now + Stop.RETRY_NANOS;
    }
    Stop begun = stop;
    if (begun == null) {
      begun = new Stop(stack.thread, stack.socket, stoppable, this);
      stop = begun;
    }
    return begun.escalate(environment, now);
  }

  /** Notes an async call, to be stopped if this frame or one that it is inside times out. */
  final void adopt(StartedWork async) {
    for (Frame frame = this;
        frame != null && frame.deadline != Environment.NEVER;
        frame = frame.parent) {
      Set<StartedWork> calls = frame.started;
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

  @Override
  public final boolean cancelStartedCalls(long now) {
    boolean any = false;
    for (Frame frame = this; frame != null && frame.isOverdue(now); frame = frame.parent) {
      Set<StartedWork> calls = frame.started;
      Call call = frame.call();
      if (calls != null) {
        for (Iterator<StartedWork> each = calls.iterator(); each.hasNext(); ) {
          StartedWork async = each.next();
          each.remove();
          beforeDisturbing(now);
          any |= async.expire(call == null ? null : call.guard());
        }
      }
    }
    return any;
  }

  final AttemptRecord record() {
    if (record == null) {
      record = new AttemptRecord(parent == null ? null : parent.record(), call(), shadows);
    }
    return record;
  }

  final boolean passes(Guard guard, Operation inner) {
    Call call = call();
    return (call != null && AttemptRecord.isSameCall(call, guard, inner))
        || (shadows != null && shadows.pass(guard, inner))
        || (record != null && record.hasPassed(guard, inner));
  }

  final boolean holds(Bulkhead bulkhead) {
    Call call = call();
    return (call != null && call.holds(bulkhead))
        || (shadows != null && shadows.hold(bulkhead))
        || (record != null && record.holds(bulkhead));
  }

  /** Shadow rules see the first attempt, which is what the target itself answered. */
  final void endShadows(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    ShadowDriver seen = shadows;
    if (seen != null) {
      shadows = null;
      seen.end(result, thrown, arguments);
    }
  }

  final void abandonShadows() {
    ShadowDriver seen = shadows;
    if (seen != null) {
      shadows = null;
      seen.abandon();
    }
  }
}
