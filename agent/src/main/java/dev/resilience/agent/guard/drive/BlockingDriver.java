package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Expiry;
import dev.resilience.agent.guard.call.Remedies;
import dev.resilience.agent.guard.call.Shortcut;
import dev.resilience.agent.guard.call.Step;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Route;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The blocking driver: runs a call's steps on the caller's own thread. A thread reuses it. */
final class BlockingDriver extends Frame {
  /**
   * No call takes the shortcut until one has taken the steps, which loads their classes. Else they
   * would first be needed in trouble, when the stack or the heap may have no room to load them.
   */
  private static boolean areStepsLoaded;

  private final Call call = new Call();
  private @Nullable BlockingDriver inner;

  /** The exit takes this step if the body has been skipped. */
  private Step pending = Step.DONE;

  private boolean awaitsArguments;

  /** Whether the running attempt came by the {@link Shortcut}, and so may leave by it. */
  private boolean tookShortcut;

  /** What a method returned although it was stopped, until its arguments have come. */
  private @Nullable Object stoppedResult;

  BlockingDriver(FrameStack stack) {
    super(stack);
  }

  BlockingDriver inner() {
    if (inner == null) {
      inner = new BlockingDriver(stack);
    }
    return inner;
  }

  @Override
  Call call() {
    return call;
  }

  @Nullable BlockingDriver enter(
      Route route,
      Guard guard,
      Plan plan,
      Operation operation,
      @Nullable Object receiver,
      @Nullable Object @Nullable [] arguments) {
    guard.sampleCaller(operation);
    call.begin(guard, plan, operation, receiver, arguments);
    if (stack.top != null) {
      stack.enclose(call, stack.deadline(), null);
    }
    push(guard.environment, operation);
    try {
      left = false;
      tookShortcut = areStepsLoaded && route.shadows.isEmpty() && Shortcut.admit(call);
      if (tookShortcut) {
        skip = false;
        wantsResult = plan.looksAtResults || !operation.isApplicationCode;
        launch();
      } else {
        admit(route);
      }
      return this;
    } catch (Throwable fault) {
      left = true;
      abandon();
      guard.environment.events.fault(guard, fault);
      return null;
    }
  }

  private void admit(Route route) {
    Operation operation = call.operation();
    call.confirmsRejection = operation.isApplicationCode;
    Step step = waitOut(call.admit());
    Plan admitted = call.plan(); // A reload may have come during the wait.
    wantsResult = admitted.looksAtResults || !operation.isApplicationCode;
    if (admitted.rule.hedge != null) {
      call.hedges(false);
    }
    if (step == Step.RUN && !route.shadows.isEmpty()) {
      shadows =
          ShadowDriver.start(stack, route.shadows, operation, call.receiver(), call.arguments());
      wantsResult = true;
    }
    skip = step != Step.RUN || (admitted.pool != null && mayUsePool());
    if (skip) {
      pending = step;
    } else {
      launch();
    }
  }

  /** On a pool the work would run outside whatever transaction or lock its caller has. */
  private boolean mayUsePool() {
    return !stack.holdsAnything() && call.pool() != null;
  }

  private void launch() {
    @Nullable Object[] changed = call.isPassive() ? null : call.operation().beforeAttempt(call);
    if (changed != replacements) {
      replacements = changed;
    }
    startWatch(call.slowAt(), call.deadline());
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    boolean replaced = skip || awaitsArguments;
    try {
      left = false;
      if (tookShortcut && thrown == null && endsByShortcut(result)) {
        if (!call.isPassive()) {
          deliver();
        }
      } else {
        Step step = end(result, thrown, arguments);
        if (step == null) {
          return WITH_ARGUMENTS;
        }
        // The exception is made here, where the stack is the shallowest.
        if (skip && step == Step.DONE && call.isRejectionUnconfirmed()) {
          step = call.confirmRejection(call.thrown());
          skip = step != Step.RUN;
        }
        if (step == Step.RUN) {
          replaced = true;
          launch();
          return AGAIN;
        }
        finish(step);
      }
      if (!replaced && !call.isReplaced()) {
        leave(); // The attempt ran and has ended, so nothing is watched or held.
        return KEEP;
      }
    } catch (Throwable fault) {
      left = true;
      takeFault(fault, replaced);
    }
    left = true;
    return leaveWithOutcome(replaced || call.isReplaced());
  }

  private boolean endsByShortcut(@Nullable Object result) {
    if (!endWatchUndisturbed() || !Shortcut.end(call, result)) {
      return false;
    }
    takeOuterDeadline();
    return true;
  }

  /** Ends the attempt and returns the next step, or null if that needs the arguments first. */
  private @Nullable Step end(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    tookShortcut = false;
    unwind();
    call.supplyArguments(arguments);
    Expiry expiry = skip ? Expiry.IN_TIME : awaitsArguments ? Expiry.STOPPED : endWatch();
    // A method that swallowed its timeout has failed, and retry and fallback need its arguments.
    awaitsArguments =
        expiry == Expiry.STOPPED && arguments == null && call.operation().isApplicationCode;
    if (awaitsArguments) {
      stoppedResult = result;
      return null;
    }
    if (stoppedResult != null) {
      call.discard(stoppedResult, null);
      stoppedResult = null;
    }
    return skip ? runOnPool() : waitOut(endAttempt(result, thrown, expiry));
  }

  private void takeFault(Throwable fault, boolean replaced) {
    releaseHoldings();
    environment.events.fault(call.guard(), fault);
    if (replaced && call.result() == null && call.thrown() == null) {
      call.fail(fault); // There is no outcome to give, and a second run could repeat an effect.
    }
  }

  private @Nullable Object leaveWithOutcome(boolean replaced) throws Throwable {
    Object answer = call.result();
    Throwable failure = call.thrown();
    abandon();
    if (!replaced) {
      return KEEP;
    }
    if (failure != null) {
      throw failure;
    }
    return answer;
  }

  private Step endAttempt(@Nullable Object result, @Nullable Throwable thrown, Expiry expiry) {
    endShadows(result, thrown, call.arguments());
    if (touchedElsewhere && call.operation().isApplicationCode) {
      record().touchedOuterTransaction = true;
      if (changedElsewhere) {
        record().changedData = true;
      }
    }
    AttemptRecord ended = record;
    if (ended == null) {
      return call.outcome(result, thrown, expiry, Remedies.ALL);
    }
    record = null;
    return call.outcome(result, thrown, expiry, ended.remedies(call.operation()));
  }

  private Step runOnPool() {
    Step step = pending;
    while (step == Step.RUN) {
      Outcome outcome = PooledAttempt.run(call, record());
      if (outcome == null) {
        return interrupted();
      }
      if (outcome.stillRuns) {
        record().spendRetries();
      }
      step = waitOut(endAttempt(outcome.result, outcome.thrown, outcome.expiry));
    }
    return step;
  }

  private Step waitOut(Step first) {
    Step step = first;
    while (step == Step.WAIT) {
      try {
        sleep(call);
      } catch (InterruptedException e) {
        return interrupted();
      }
      step = call.admit();
    }
    return step;
  }

  /** Blocks for as long as a call has asked to wait. */
  static void sleep(Call call) throws InterruptedException {
    CompletableFuture<Void> permit = call.awaitedPermit();
    Future<?> wakes = permit != null ? permit : new CompletableFuture<>();
    try {
      call.guard().environment.tasks.await(wakes, call.waitNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      if (!call.putOffInterrupt()) {
        throw e;
      }
    }
  }

  private Step interrupted() {
    // A consumer decides by the flag whether to hand its message back, so the flag is set first.
    Thread.currentThread().interrupt();
    call.giveUp("its thread was interrupted while it waited");
    if (call.operation().mayThrow(InterruptedException.class)) {
      Thread.interrupted();
      call.discardResult();
      call.fail(new InterruptedException());
    }
    return Step.DONE;
  }

  private void finish(Step step) {
    if (!areStepsLoaded) {
      areStepsLoaded = call.attempts() > 0;
    }
    if (parent != null && call.hasSpentRetries()) {
      parent.record().spendRetries();
    }
    if (step == Step.FALL_BACK
        && call.operation() instanceof MultiPart
        && ((MultiPart) call.operation()).postponesFallbacks()) {
      call.postponeFallbacks();
    } else if (step == Step.FALL_BACK) {
      new Fallbacks(call, parent == null ? null : parent.record()).run();
    }
    deliver();
  }

  private void deliver() {
    CompletableFuture<?> delivery = call.operation().deliver(call);
    if (delivery != null) {
      Outcome.await(delivery).replace(call);
    }
  }

  @Override
  void abandon() {
    awaitsArguments = false;
    stoppedResult = null;
    unwind();
    endWatch();
    releaseHoldings();
    leave();
  }

  @Override
  void releaseHoldings() {
    synchronized (stack) {
      abandonShadows();
      call.release();
    }
  }

  @Override
  long latestDeadline() {
    return Math.max(deadline, call.latestDeadline());
  }

  @Override
  public long laterSlowAt() {
    return call.latestSlowAt();
  }

  private void leave() {
    pop();
    call.clear();
  }

  @Override
  void endedInTime(long now) {
    call.attemptEndedAt(now);
  }

  @Override
  public void onSlow() {
    call.hung();
  }
}
