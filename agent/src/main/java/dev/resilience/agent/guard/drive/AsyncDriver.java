package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Operations;
import dev.resilience.agent.guard.call.Remedies;
import dev.resilience.agent.guard.call.Step;
import dev.resilience.agent.runtime.CallerContext;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.rules.HedgeSettings;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The async driver: runs a call's steps as its futures and timers complete, and blocks no thread.
 * Each step hands on to the next, so one thread at a time drives the call.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every continuation reports its own faults.
final class AsyncDriver implements StartedWork {
  private final Call call = new Call();
  private final Environment environment;
  private final Operation operation;
  private final Promise<@Nullable Object> promise;
  private final CallerContext context;
  private final @Nullable Executor pool;

  /** The attempt that the call began inside. */
  private final @Nullable AttemptRecord outer;

  private List<GuardView> shadowGuards;
  private @Nullable ShadowDriver shadows;

  /** The last attempt's failure, bare and as its future had it, which is how the caller gets it. */
  private @Nullable Throwable lastCause;

  private @Nullable Throwable lastFailure;

  /** The attempt, wait or fallback that a cancellation has to reach. */
  private volatile @Nullable AsyncAttempt attempt;

  private volatile @Nullable HedgedAttempts hedges;
  private volatile @Nullable CompletableFuture<?> awaited;
  private volatile boolean cancelled;
  private volatile boolean mayInterrupt;
  private volatile boolean expired;

  AsyncDriver(
      FrameStack stack,
      Route route,
      Guard guard,
      Plan plan,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object[] arguments,
      @Nullable AttemptRecord elsewhere) {
    this.environment = guard.environment;
    this.operation = operation;
    this.promise = new Promise<>(this);
    this.context = new CallerContext(operation.woven.type());
    this.outer = elsewhere != null || stack.top == null ? elsewhere : stack.top.record();
    this.shadowGuards = route.shadows;
    guard.sampleCaller(operation);
    call.begin(guard, plan, operation, receiver, arguments);
    // It may outlive the call that starts it, so it takes on no deadline from there.
    stack.enclose(call, Environment.NEVER, elsewhere);
    call.goAsync(
        operation.isApplicationCode
            && !(operation instanceof StartsAttempts)
            && stack.holdsAnything());
    pool = call.pool();
  }

  /** Runs the first attempt in place if it is let in at once. */
  ResilienceCall enter(FrameStack stack) {
    if (stack.top != null && Operations.onlyReads(operation, call.arguments())) {
      stack.top.adopt(this);
    }
    // Not where the caller is free to change its request once the method has returned.
    if (admissionMayBlock() && operation.mayChangeThread()) {
      return new Deferred(this::admitOnWorker);
    }
    Step step = admitFirst();
    if (step != Step.RUN || pool != null) {
      return new Deferred(() -> proceed(step));
    }
    try {
      Object[] replacements = operation.beforeAttempt(call);
      InPlace frame = new InPlace(stack, beginAttempt(stack));
      frame.replacements = replacements;
      return frame;
    } catch (Throwable fault) {
      call.release();
      throw fault;
    }
  }

  /** The same for {@link StartsAttempts}. */
  void start(FrameStack stack) {
    if (stack.top != null && Operations.onlyReads(operation, call.arguments())) {
      stack.top.adopt(this);
    }
    ((StartsAttempts) operation).follow(promise);
    if (admissionMayBlock()) {
      admitOnWorker();
    } else {
      step(this::admitAndRun);
    }
  }

  /**
   * A patient caller's thread blocks until its call is let in. It would otherwise acknowledge its
   * whole backlog, and leave the calls waiting in memory.
   */
  private Step admitFirst() {
    Step step = call.admit();
    while (step == Step.WAIT && call.blocksCaller()) {
      try {
        BlockingDriver.sleep(call);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return giveUp();
      }
      step = call.admit();
    }
    return step;
  }

  private boolean admissionMayBlock() {
    return call.plan().hasFallback
        && Operations.answers(operation).blocksToDivert(call.plan().rule);
  }

  /** The caller's thread may be an event loop. */
  private void admitOnWorker() {
    continueOn(call.guard().attempts(), this::admitAndRun);
  }

  private void admitAndRun() {
    Step first = admitFirst();
    if (first == Step.RUN && pool == null) {
      runAttempt();
    } else {
      proceed(first);
    }
  }

  private AsyncAttempt beginAttempt(FrameStack stack) {
    if (!shadowGuards.isEmpty()) {
      shadows =
          ShadowDriver.start(stack, shadowGuards, operation, call.receiver(), call.arguments());
      shadowGuards = Collections.emptyList();
    }
    HedgeSettings hedge = call.plan().rule.hedge;
    HedgedAttempts hedged =
        hedge != null && call.hedges(true)
            ? new HedgedAttempts(call, outer, hedge, this::continueAsAttempt, this::decide)
            : null;
    hedges = hedged;
    AsyncAttempt begun =
        new AsyncAttempt(
            call,
            new AttemptRecord(outer, call, shadows),
            (ended, outcome) -> step(() -> endAttempt(hedged, ended, outcome)));
    attempt = begun;
    begun.start();
    return begun;
  }

  private void endAttempt(@Nullable HedgedAttempts hedged, AsyncAttempt ended, Outcome outcome) {
    lastCause = outcome.thrown;
    lastFailure = ended.failure;
    ShadowDriver seen = shadows;
    shadows = null;
    if (seen != null) {
      seen.end(outcome.result, outcome.thrown, null);
    }
    if (hedged != null) {
      hedged.ended(call, ended, outcome);
    } else {
      call.record(outcome.result, outcome.thrown, outcome.expiry);
      decide();
    }
  }

  private void decide() {
    Remedies remedies = Objects.requireNonNull(attempt).record.remedies(operation);
    proceed(call.decide(isOver() ? Remedies.NONE : remedies));
  }

  /** Whether nobody waits for the outcome any longer. */
  private boolean isOver() {
    return cancelled || expired || promise.isDone();
  }

  private void proceed(Step step) {
    if (step == Step.WAIT) {
      await();
    } else if (step == Step.RUN) {
      continueAsAttempt(this::runAttempt);
    } else {
      if (outer != null && call.hasSpentRetries()) {
        outer.spendRetries();
      }
      if (step == Step.FALL_BACK && !isOver()) {
        new AsyncFallbacks().proceed();
      } else {
        deliver();
      }
    }
  }

  private void await() {
    CompletableFuture<@Nullable Void> woken = new CompletableFuture<>();
    Future<?> timer = environment.schedule(call.waitNanos(), () -> woken.complete(null));
    CompletableFuture<Void> permit = call.awaitedPermit();
    if (permit != null) {
      permit.thenRun(() -> woken.complete(null));
    }
    follow(woken, timer, outcome -> proceed(isOver() ? giveUp() : call.admit()));
  }

  private Step giveUp() {
    call.giveUp("it was given up while it waited");
    return Step.DONE;
  }

  /** Goes on, on a worker, once the future completes or the call is over. */
  private void follow(
      CompletableFuture<?> future, @Nullable Future<?> timer, Consumer<Outcome> next) {
    awaited = future;
    future.whenComplete(
        (result, thrown) -> {
          continueOn(
              call.guard().outcomes(),
              () -> {
                if (timer != null) {
                  timer.cancel(false);
                }
                next.accept(Outcome.of(result, thrown));
              });
        });
    if (isOver()) {
      future.cancel(true);
    }
  }

  private void runAttempt() {
    if (isOver()) {
      call.release();
      call.fail(operation.rejection(call.guard().says("rejected the call: it was given up")));
      deliver();
      return;
    }
    AsyncAttempt begun = beginAttempt(FrameStack.current());
    Outcome body = DetachedAttempt.run(call, begun.record);
    bodyEnded(begun, body);
    if (body.result != null && operation instanceof StartsAttempts) {
      ((StartsAttempts) operation).listening(body.result);
    }
  }

  private void bodyEnded(AsyncAttempt begun, Outcome body) {
    HedgedAttempts hedged = hedges; // Read first: the attempt may end, and the next begin, at once.
    begun.bodyEnded(body);
    if (hedged != null) {
      hedged.start(begun);
    }
    if (cancelled || expired) { // That came too early to reach the attempt.
      begun.stop(expired, mayInterrupt || expired);
    }
  }

  private void deliver() {
    if (promise.isDone() && !promise.wasGiven(call.result())) {
      call.discardResult();
    }
    CompletableFuture<?> delivery = promise.isDone() ? null : operation.deliver(call);
    if (delivery == null) {
      complete();
      return;
    }
    awaited = delivery;
    delivery.whenComplete(
        (result, thrown) ->
            step(
                () -> {
                  Outcome.of(result, thrown).replace(call);
                  complete();
                }));
  }

  private void complete() {
    Throwable thrown = call.thrown();
    if (thrown != null) {
      promise.fail(thrown == lastCause && lastFailure != null ? lastFailure : thrown);
    } else if (!promise.answer(call.result()) && !promise.wasGiven(call.result())) {
      call.discardResult();
    }
  }

  private void continueAsAttempt(Runnable attempt) {
    continueOn(pool != null ? pool : call.guard().attempts(), attempt);
  }

  private void continueOn(Executor executor, Runnable next) {
    executor.execute(context.around(() -> step(next)));
  }

  /** After a fault of ours the caller still gets an outcome, and the guard its permit. */
  private void step(Runnable next) {
    try {
      next.run();
    } catch (Throwable fault) {
      environment.events.fault(call.guard(), fault);
      call.release();
      if (call.result() == null && call.thrown() == null) {
        call.fail(fault);
      }
      complete();
    }
  }

  /** The caller cancelled its future, or a dependent of it. */
  void cancel(boolean interrupt) {
    mayInterrupt = interrupt;
    cancelled = true;
    reachWork(false, interrupt);
  }

  /** The caller has completed its future by hand, which the method's own future has to learn. */
  void completeOwnFuture(Consumer<CompletableFuture<@Nullable Object>> completion) {
    AsyncAttempt running = attempt;
    if (running != null && operation.isApplicationCode && !(operation instanceof StartsAttempts)) {
      running.complete(completion);
    }
  }

  @Override
  public boolean expire(@Nullable Guard timedOut) {
    if (!expired && !promise.isDone()) {
      expired = true;
      call.guard().onWorker(() -> reachWork(true, true));
    }
    return expired;
  }

  private void reachWork(boolean timedOut, boolean interrupt) {
    HedgedAttempts hedged = hedges;
    if (hedged != null) {
      hedged.stop(timedOut, interrupt);
    }
    AsyncAttempt running = attempt;
    if (running != null) {
      running.stop(timedOut, interrupt);
    }
    CompletableFuture<?> waiting = awaited;
    if (waiting != null) {
      waiting.cancel(interrupt);
    }
  }

  @Override
  public void leaveWhenDone(Set<StartedWork> calls) {
    promise.whenComplete(
        (result, thrown) -> {
          if (!expired) {
            calls.remove(this);
          }
        });
  }

  /** A fallback may hang, so it runs apart from the threads that deliver outcomes. */
  private final class AsyncFallbacks extends Fallbacks {
    AsyncFallbacks() {
      super(AsyncDriver.this.call, AsyncDriver.this.outer);
    }

    @Override
    boolean isCallOver() {
      return isOver();
    }

    @Override
    void proceed() {
      continueOn(call.guard().fallbacks(), this::run);
    }

    @Override
    void follow(CompletableFuture<?> answer, long timeoutNanos) {
      Future<?> timer =
          timeoutNanos == Environment.NEVER
              ? null
              : environment.schedule(
                  timeoutNanos, () -> call.guard().onWorker(() -> answer.cancel(true)));
      AsyncDriver.this.follow(answer, timer, this::answered);
    }

    @Override
    void ended() {
      deliver();
    }
  }

  /** The token of a call whose body does not run in place. */
  private final class Deferred extends ResilienceCall {
    private final Runnable next;

    Deferred(Runnable next) {
      this.next = next;
      skip = true;
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      Object returned = Operations.async(operation).promise(promise);
      step(next);
      return returned;
    }
  }

  /** The first attempt, on the caller's thread. */
  private final class InPlace extends WatchedFrame {
    private final AsyncAttempt first;

    InPlace(FrameStack stack, AsyncAttempt first) {
      super(stack, AsyncDriver.this.environment, operation, call);
      this.first = first;
      record = first.record;
      start(call.deadline());
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      Outcome body = new Outcome(result, thrown, close(), false);
      step(() -> bodyEnded(first, body));
      // A method that threw or returned null does so still, unless a policy had more to say.
      boolean unchanged =
          result == null && promise.isDone() && !call.isReplaced() && call.attempts() == 1;
      boolean handsOver = result != null && Operations.async(operation).handsOver(call, result);
      return unchanged || handsOver ? KEEP : Operations.async(operation).promise(promise);
    }

    @Override
    void releaseHoldings() {
      step(() -> first.bodyEnded(Outcome.of(null, new StackOverflowError())));
    }
  }
}
