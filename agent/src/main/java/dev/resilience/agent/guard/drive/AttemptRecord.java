package dev.resilience.agent.guard.drive;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.guard.call.Remedies;
import dev.resilience.agent.policy.bulkhead.Bulkhead;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.EnclosingAttempt;
import dev.resilience.agent.spi.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt is inside, and what has happened inside it. Each record links to that of the
 * attempt around it. Unlike a thread's {@link FrameStack}, it follows a call to other threads: to a
 * worker, to a pool, or along with a subscription. It holds none of the application's objects.
 */
final class AttemptRecord implements EnclosingAttempt {
  /** Ends the chain of a method that starts itself again and again. */
  private static final int MAX_DEPTH = 64;

  final @Nullable AttemptRecord outer;
  private final int depth;
  private final List<Passage> passages = new ArrayList<>(1);

  /** The transactions that began inside the attempt, have changed or failed, and are still open. */
  final AtomicInteger unfinishedTransactions = new AtomicInteger();

  /** Whether a transaction that began outside the attempt has changed or failed inside it. */
  volatile boolean touchedOuterTransaction;

  /** Whether a statement inside the attempt may have changed data in any transaction. */
  volatile boolean changedData;

  private volatile boolean retriesSpent;

  /**
   * Makes the record of an attempt.
   *
   * @param call the call that it belongs to, if a guard enforces
   * @param shadows the shadow rules that it has passed
   */
  AttemptRecord(
      @Nullable AttemptRecord outer, @Nullable Call call, @Nullable ShadowDriver shadows) {
    this.outer = outer == null || outer.depth < MAX_DEPTH ? outer : outer.outer;
    depth = this.outer == null ? 1 : this.outer.depth + 1;
    if (call != null) {
      passages.add(new Passage(call));
    }
    if (shadows != null) {
      for (Call shadow : shadows.calls()) {
        passages.add(new Passage(shadow));
      }
    }
  }

  /** Whether this attempt is the given one, or runs inside it. */
  boolean isWithin(AttemptRecord attempt) {
    return this == attempt || (outer != null && outer.isWithin(attempt));
  }

  /** Whether the logical call that an operation belongs to has passed this guard already. */
  boolean hasPassed(Guard guard, Operation inner) {
    for (Passage passage : passages) {
      if (isSameCall(passage.guard, passage.method, guard, inner)) {
        return true;
      }
    }
    return outer != null && outer.hasPassed(guard, inner);
  }

  static boolean isSameCall(Call outer, Guard guard, Operation inner) {
    return isSameCall(outer.guard(), methodOf(outer), guard, inner);
  }

  /** Under {@code per: target} a wrapper or a superclass has another guard, but the same name. */
  private static boolean isSameCall(
      Guard passed, @Nullable String method, Guard guard, Operation inner) {
    return passed == guard
        || (method != null && passed.name.equals(guard.name) && method.equals(inner.woven.name()));
  }

  private static @Nullable String methodOf(Call call) {
    return call.operation().isApplicationCode ? call.operation().woven.name() : null;
  }

  /** Whether this attempt, or one around it, was given a permit of the bulkhead. */
  boolean holds(Bulkhead bulkhead) {
    for (Passage passage : passages) {
      if (passage.permit == bulkhead) {
        return true;
      }
    }
    return outer != null && outer.holds(bulkhead);
  }

  /** Rules out a retry of this attempt and of all around it, so that retries do not multiply. */
  void spendRetries() {
    for (AttemptRecord record = this; record != null; record = record.outer) {
      record.retriesSpent = true;
    }
  }

  /** Whether the attempt has changed or harmed a transaction that is its caller's to end. */
  boolean leftTransactionToCaller() {
    return touchedOuterTransaction || unfinishedTransactions.get() > 0;
  }

  /** Is asked as the attempt ends. It also lets the operation learn what its attempts do. */
  Remedies remedies(Operation operation) {
    if (!leftTransactionToCaller()) {
      return retriesSpent ? Remedies.FALLBACK_ONLY : Remedies.ALL;
    }
    if (changedData && operation instanceof ApplicationCode) {
      ((ApplicationCode) operation).wroteInCallersTransaction();
    }
    return Remedies.NONE;
  }

  /** One guard that the attempt has passed. */
  private static final class Passage {
    final Guard guard;

    /** The name of the application's method, for a call under a {@code method} rule. */
    final @Nullable String method;

    final @Nullable Bulkhead permit;

    Passage(Call call) {
      guard = call.guard();
      method = methodOf(call);
      Bulkhead bulkhead = call.bulkhead();
      permit = bulkhead != null && call.holds(bulkhead) ? bulkhead : null;
    }
  }
}
