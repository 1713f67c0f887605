package dev.resilience.stress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.resilience.agent.policy.bulkhead.Bulkhead;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.II_Result;

/** Races over the one permit of a bulkhead. */
public final class BulkheadRaces {
  public static Bulkhead full(int limit) {
    Bulkhead bulkhead = new Bulkhead(limit);
    for (int permit = 0; permit < limit; permit++) {
      bulkhead.forceAcquire();
    }
    return bulkhead;
  }

  public static int bit(boolean value) {
    return value ? 1 : 0;
  }

  private BulkheadRaces() {}

  /** Exactly one gets the permit. */
  @JCStressTest
  @Outcome(id = "1, 0, 1", expect = ACCEPTABLE, desc = "the first")
  @Outcome(id = "0, 1, 1", expect = ACCEPTABLE, desc = "the second")
  @State
  public static class TwoCallers {
    private final Bulkhead bulkhead = new Bulkhead(1);

    @Actor
    public void one(III_Result r) {
      r.r1 = bit(bulkhead.tryAcquire());
    }

    @Actor
    public void other(III_Result r) {
      r.r2 = bit(bulkhead.tryAcquire());
    }

    @Arbiter
    public void after(III_Result r) {
      r.r3 = bulkhead.inUse();
    }
  }

  /** A caller that is turned away does not make the next one fail. */
  @JCStressTest
  @Outcome(id = "1, 0, 1", expect = ACCEPTABLE, desc = "the newcomer got it")
  @Outcome(id = "0, 1, 1", expect = ACCEPTABLE, desc = "the holder got it again")
  @State
  public static class RejectionHarmsNobody {
    private final Bulkhead bulkhead = full(1);

    @Actor
    public void newcomer(III_Result r) {
      r.r1 = bit(bulkhead.tryAcquire());
    }

    @Actor
    public void holder(III_Result r) {
      bulkhead.release();
      r.r2 = bit(bulkhead.tryAcquire());
    }

    @Arbiter
    public void after(III_Result r) {
      r.r3 = bulkhead.inUse();
    }
  }

  /** No wake-up is lost. */
  @JCStressTest
  @Outcome(id = "1, 1, 0", expect = ACCEPTABLE, desc = "the waiter holds the permit")
  @State
  public static class EnqueueAndRelease {
    private final Bulkhead bulkhead = full(1);
    private CompletableFuture<Void> waiter = new CompletableFuture<>();

    @Actor
    public void enqueue() {
      waiter = bulkhead.enqueue();
    }

    @Actor
    public void release() {
      bulkhead.release();
    }

    @Arbiter
    public void after(III_Result r) {
      r.r1 = bit(waiter.isDone());
      r.r2 = bulkhead.inUse();
      r.r3 = bulkhead.waiting();
    }
  }

  /** The permit goes to a waiter that is giving up, or else to the next. */
  @JCStressTest
  @Outcome(id = "1, 1, 1", expect = ACCEPTABLE, desc = "it gave up in time")
  @Outcome(id = "0, 0, 1", expect = ACCEPTABLE, desc = "it holds the permit")
  @State
  public static class CancelAndRelease {
    private final Bulkhead bulkhead = full(1);
    private final CompletableFuture<Void> waiter = bulkhead.enqueue();
    private final CompletableFuture<Void> next = bulkhead.enqueue();

    @Actor
    public void cancel(III_Result r) {
      r.r1 = bit(waiter.cancel(false));
    }

    @Actor
    public void release() {
      bulkhead.release();
    }

    @Arbiter
    public void after(III_Result r) {
      r.r2 = bit(next.isDone());
      r.r3 = bulkhead.inUse();
    }
  }

  /** A newcomer does not overtake. */
  @JCStressTest
  @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "the waiter holds the permit")
  @State
  public static class NewcomerAndWaiter {
    private final Bulkhead bulkhead = full(1);
    private final CompletableFuture<Void> waiter = bulkhead.enqueue();

    @Actor
    public void newcomer(II_Result r) {
      r.r1 = bit(bulkhead.tryAcquire());
    }

    @Actor
    public void release() {
      bulkhead.release();
    }

    @Arbiter
    public void after(II_Result r) {
      r.r2 = bit(waiter.isDone());
    }
  }
}
