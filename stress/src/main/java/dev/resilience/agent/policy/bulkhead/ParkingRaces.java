package dev.resilience.agent.policy.bulkhead;

import static dev.resilience.stress.BulkheadRaces.bit;
import static dev.resilience.stress.BulkheadRaces.full;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import java.util.concurrent.CompletableFuture;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;

/** Races between parking a permit and whatever ends parking. They need the package's own access. */
public final class ParkingRaces {
  private static Bulkhead fullAndParking(int limit) {
    Bulkhead bulkhead = full(limit);
    bulkhead.startParking();
    return bulkhead;
  }

  private ParkingRaces() {}

  /** A parked permit is neither lost nor given twice. */
  @JCStressTest
  @Outcome(id = "1, 0, 1", expect = ACCEPTABLE, desc = "the newcomer got it")
  @Outcome(id = "0, 1, 1", expect = ACCEPTABLE, desc = "the holder got it again")
  @State
  public static class NewcomerAndParker {
    private final Bulkhead bulkhead = fullAndParking(1);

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

  /** Nobody waits for a permit that lies parked. */
  @JCStressTest
  @Outcome(id = "1, 1, 0", expect = ACCEPTABLE, desc = "the waiter holds the permit")
  @State
  public static class WaiterAndParker {
    private final Bulkhead bulkhead = full(1);
    private CompletableFuture<Void> waiter = new CompletableFuture<>();

    @Actor
    public void enqueue() {
      waiter = bulkhead.enqueue();
    }

    @Actor
    public void park() {
      bulkhead.startParking();
      bulkhead.release();
    }

    @Arbiter
    public void after(III_Result r) {
      r.r1 = bit(waiter.isDone());
      r.r2 = bulkhead.inUse();
      r.r3 = bulkhead.waiting();
    }
  }

  /** A lower limit holds for parked permits too. */
  @JCStressTest
  @Outcome(id = "1, 2, 0", expect = ACCEPTABLE, desc = "it was taken again under the old limit")
  @Outcome(id = "0, 1, 0", expect = ACCEPTABLE, desc = "the new limit came first")
  @State
  public static class LowerLimitAndParker {
    private final Bulkhead bulkhead = fullAndParking(2);

    @Actor
    public void reload() {
      bulkhead.setLimit(1);
    }

    @Actor
    public void holder(III_Result r) {
      bulkhead.release();
      r.r1 = bit(bulkhead.tryAcquire());
    }

    @Arbiter
    public void after(III_Result r) {
      r.r2 = bulkhead.inUse();
      r.r3 = bit(bulkhead.tryAcquire());
    }
  }
}
