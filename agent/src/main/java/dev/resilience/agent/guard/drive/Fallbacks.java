package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Expiry;
import dev.resilience.agent.guard.call.Operations;
import dev.resilience.agent.guard.stats.Count;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.rules.FallbackSettings;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a rule's fallbacks for one call, until one answers. It blocks meanwhile, unless the
 * async driver overrides how it waits.
 */
class Fallbacks {
  private final Call call;
  private final Iterator<FallbackSettings> entries;
  private @Nullable FallbackSettings trying;

  /** The attempt that the call began inside. */
  private final @Nullable AttemptRecord outer;

  /** What has happened inside the fallback that was started last. */
  private @Nullable AttemptRecord record;

  /** Whether a fallback has failed in a way that no other may hide. */
  private boolean failureStands;

  Fallbacks(Call call, @Nullable AttemptRecord outer) {
    this.outer = outer;
    this.call = call;
    this.entries = call.plan().rule.fallback.iterator();
  }

  /** Tries one fallback after another, and then ends the call. */
  final void run() {
    CompletableFuture<?> answer = isCallOver() ? null : startNext();
    if (answer == null) {
      ended();
      return;
    }
    follow(answer, timeoutNanos());
  }

  /** Takes the outcome of the fallback that was started last. */
  final void answered(Outcome outcome) {
    settle(outcome);
    if (outcome.thrown == null) {
      ended();
    } else {
      proceed();
    }
  }

  /** Whether nobody waits for an answer any longer. */
  boolean isCallOver() {
    return false;
  }

  /** Goes on to the next fallback, on a thread that it may block. */
  void proceed() {
    run();
  }

  /** Has {@link #answered} told of a fallback's end. Its start has already had the timeout. */
  void follow(CompletableFuture<?> answer, long timeoutNanos) {
    answered(Outcome.await(answer));
  }

  /** Is called once, when a fallback has answered or none is left. */
  void ended() {}

  /** Starts the next fallback that applies. Returns null if none is left. */
  private @Nullable CompletableFuture<?> startNext() {
    while (!failureStands && entries.hasNext()) {
      FallbackSettings entry = entries.next();
      if (callsOut(entry) && !call.guard().fallbackLimit.tryEnter(call.guard().environment.now())) {
        continue;
      }
      trying = entry;
      Outcome started = start(entry);
      if (started.result != null) {
        return (CompletableFuture<?>) started.result;
      }
      end(entry, started.thrown, false);
    }
    call.count(Count.FALLBACK_NONE);
    return null;
  }

  /** How long the fallback that was just started may take. */
  private long timeoutNanos() {
    return trying != null && callsOut(trying) ? call.plan().timeoutNanos : Environment.NEVER;
  }

  /**
   * The other fallbacks are the agent's own, and cutting one short that stores the call would lose
   * its answer.
   */
  private static boolean callsOut(FallbackSettings entry) {
    return entry instanceof FallbackSettings.Method || entry instanceof FallbackSettings.Alternate;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It comes back as the outcome.
  private Outcome start(FallbackSettings entry) {
    Operation operation = call.operation();
    long deadline = Environment.after(call.guard().environment.now(), timeoutNanos());
    Stoppable work =
        entry instanceof FallbackSettings.Method
            ? new ApplicationFallback(operation)
            : new Fallback(operation);
    record = new AttemptRecord(outer, call, null);
    Outcome started =
        WatchedFrame.run(
            call,
            work,
            deadline,
            record,
            () -> Operations.answers(operation).fallBack(call, entry));
    if (started.expiry != Expiry.STOPPED
        || started.thrown instanceof Error
        || entry instanceof FallbackSettings.Queue) {
      return started;
    }
    if (started.result != null) {
      Future<?> unused = ((CompletableFuture<?>) started.result).thenAccept(this::discard);
    }
    return Outcome.of(null, new TimeoutException());
  }

  private void discard(@Nullable Object result) {
    if (result != null) {
      call.discard(result, null);
    }
  }

  private void settle(Outcome outcome) {
    FallbackSettings entry = Objects.requireNonNull(trying);
    boolean answered = outcome.thrown == null;
    end(entry, outcome.thrown, answered);
    if (answered) {
      call.discardResult();
      call.answer(outcome.result);
      call.count(Count.of(entry));
    }
  }

  private void end(FallbackSettings entry, @Nullable Throwable failure, boolean well) {
    if (callsOut(entry)) {
      call.guard().fallbackLimit.leave(call.guard().environment.now(), well);
    }
    // A class that the fallback lacks is the rule's mistake, and no error of the application.
    if (failure instanceof Error && !(failure instanceof LinkageError)) {
      call.discardResult();
      call.fail(failure);
      failureStands = true;
    }
    failureStands |= record != null && record.leftTransactionToCaller();
    if (failure != null) {
      call.warnOnce(
          "the " + entry.kind() + " fallback failed with " + failure.getClass().getName());
    }
  }

  /** A running fallback. It is stopped in the general way, whatever suits the call's attempts. */
  private static class Fallback extends Stoppable {
    private final Operation operation;

    Fallback(Operation operation) {
      this.operation = operation;
    }

    @Override
    public Throwable timeout(String message, @Nullable Throwable cause) {
      return operation.timeout(message, cause);
    }
  }

  private static final class ApplicationFallback extends Fallback implements ApplicationCode {
    ApplicationFallback(Operation operation) {
      super(operation);
    }
  }
}
