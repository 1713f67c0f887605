package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.deadline.SocketSlot;
import dev.resilience.agent.guard.deadline.Watch;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.StaticInitializers;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Hold;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The guarded and watched calls that one thread is inside. Only that thread changes it. */
final class FrameStack implements CallStack {
  private static final ThreadLocal<FrameStack> CURRENT = new ThreadLocal<>();

  final Thread thread = Thread.currentThread();
  final SocketSlot socket = new SocketSlot();

  /** The token that the thread's socket operations reuse. It is made for the first of them. */
  @Nullable SocketUse socketUse;

  /** The watchdog reads it too, and allows for a stale value. */
  @Nullable Frame top;

  /** The innermost method in progress that gives something back. */
  @Nullable Exemption exemption;

  /** How many {@link Hold}s the thread has. Any thread may release one. */
  final AtomicInteger holds = new AtomicInteger();

  /** The frame that looked lost at the last sweep. This object's monitor guards it. */
  @Nullable Frame suspectedLost;

  private @Nullable BlockingDriver outermost;

  /** By depth. Frames share them, so that a read of each row or byte does not schedule a timer. */
  private final List<Watch> watches = new ArrayList<>(2);

  /** Above 0 while the agent itself is calling the application, which is never guarded. */
  private int ownCalls;

  private FrameStack() {}

  /** Returns the current thread's stack, without the calls whose exit overflowed the stack. */
  static FrameStack current() {
    return ofThread().unwound();
  }

  private FrameStack unwound() {
    while (top != null && top.left) {
      top.abandon();
    }
    return this;
  }

  static FrameStack ofThread() {
    FrameStack stack = CURRENT.get();
    if (stack == null) {
      stack = new FrameStack();
      CURRENT.set(stack);
    }
    return stack;
  }

  /** Returns null if the thread has never made a guarded call. */
  static @Nullable FrameStack ifAny() {
    FrameStack stack = CURRENT.get();
    return stack == null ? null : stack.unwound();
  }

  @Override
  public void beginOwnCallsHere() {
    ownCalls++;
  }

  @Override
  public void endOwnCalls() {
    ownCalls--;
  }

  @Override
  public boolean isInOwnCall() {
    return ownCalls > 0;
  }

  @Override
  public boolean isInNestedOwnCall() {
    return ownCalls > 1;
  }

  @Override
  public <T> @Nullable T enclosing(Class<T> type) {
    for (Frame frame = top; frame != null; frame = frame.parent) {
      if (type.isInstance(frame.work)) {
        return type.cast(frame.work);
      }
    }
    return null;
  }

  @Override
  public long deadline() {
    return top == null ? Environment.NEVER : top.innerDeadline();
  }

  @Override
  public boolean isLate() {
    Frame frame = top;
    if (frame == null || frame.deadline == Environment.NEVER) {
      return false;
    }
    long now = frame.environment.now();
    return frame.isOverdue(now)
        && now >= frame.innerDeadline()
        && !StaticInitializers.areRunningHere();
  }

  @Override
  public boolean wasStopped() {
    for (Frame frame = top; frame != null; frame = frame.parent) {
      if (frame.wasStopped()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether the thread has a transaction, a lock or a pooled connection that the agent knows of.
   */
  @Override
  public boolean holdsAnything() {
    return holds.get() > 0;
  }

  @Override
  public boolean isExempt() {
    while (exemption != null && exemption.left) {
      exemption = exemption.outer;
    }
    return exemption != null;
  }

  /** The innermost attempt of the application's own code, or of a call from another thread. */
  @Nullable AttemptRecord applicationAttempt() {
    for (Frame frame = top; frame != null; frame = frame.parent) {
      if (frame.record != null || frame.work instanceof ApplicationCode) {
        return frame.record();
      }
    }
    return null;
  }

  Watch watchAt(int depth) {
    if (watches.isEmpty()) {
      LostCalls.ALL.follow(this);
    }
    while (watches.size() <= depth) {
      watches.add(new Watch());
    }
    return watches.get(depth);
  }

  /** The frame for the next guarded call, reused so that a healthy call allocates nothing. */
  BlockingDriver nextFrame() {
    if (top instanceof BlockingDriver) {
      return ((BlockingDriver) top).inner();
    }
    if (top != null) {
      return new BlockingDriver(this);
    }
    if (outermost == null) {
      outermost = new BlockingDriver(this);
    }
    return outermost;
  }

  /**
   * The route without the guards that this logical call has passed, on this thread or elsewhere.
   */
  Route unpassed(Route route, Operation operation, @Nullable AttemptRecord elsewhere) {
    if (top == null && elsewhere == null) {
      return route;
    }
    GuardView guard =
        route.guard == null || hasPassed((Guard) route.guard, operation, elsewhere)
            ? null
            : route.guard;
    if (route.shadows.isEmpty()) {
      return guard == null ? Route.NONE : route;
    }
    List<GuardView> shadows = new ArrayList<>(route.shadows);
    shadows.removeIf(shadow -> hasPassed((Guard) shadow, operation, elsewhere));
    return new Route(guard, shadows);
  }

  private boolean hasPassed(Guard guard, Operation operation, @Nullable AttemptRecord elsewhere) {
    for (Frame frame = top; frame != null; frame = frame.parent) {
      if (frame.passes(guard, operation)) {
        return true;
      }
    }
    return elsewhere != null && elsewhere.hasPassed(guard, operation);
  }

  /** Tells a call that has just begun about the calls that it is inside. */
  void enclose(Call call, long deadline, @Nullable AttemptRecord elsewhere) {
    Bulkhead bulkhead = call.bulkhead();
    boolean held = bulkhead != null && elsewhere != null && elsewhere.holds(bulkhead);
    for (Frame frame = top; bulkhead != null && frame != null; frame = frame.parent) {
      held |= frame.holds(bulkhead);
    }
    call.inside(deadline, held);
  }

  @Override
  public AttemptRecord attempt() {
    return Objects.requireNonNull(top).record();
  }

  @Override
  public void cancelOnTimeout(CompletionStage<?> end, Runnable cancel) {
    if (top != null && !isInOwnCall() && !isExempt()) {
      top.adopt(new UnguardedAsyncWork(top.environment, end, cancel));
    }
  }

  @Override
  public ResilienceCall beginExemption() {
    return Exemption.begin(this);
  }

  @Override
  public Hold hold() {
    return new ThreadHold(holds);
  }

  @Override
  public Transaction beginTransaction(@Nullable Hold untilItsEnd) {
    return new FollowedTransaction(this, untilItsEnd);
  }

  @Override
  public void failUnknownTransaction() {
    for (AttemptRecord attempt = applicationAttempt(); attempt != null; attempt = attempt.outer) {
      attempt.touchedOuterTransaction = true;
    }
  }
}
