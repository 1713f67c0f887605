package dev.resilience.agent.policy.bulkhead;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BulkheadTest {
  private final Bulkhead bulkhead = new Bulkhead(1);

  @Test
  void waitersAreServedInOrderAndNewcomersDoNotOvertake() {
    assertThat(bulkhead.enqueue()).isCompleted();
    CompletableFuture<Void> first = bulkhead.enqueue();
    CompletableFuture<Void> second = bulkhead.enqueue();

    bulkhead.release();
    assertThat(first).isCompleted();
    assertThat(second).isNotDone();
    assertThat(bulkhead.tryAcquire()).isFalse();
    assertThat(first.cancel(false)).as("too late to give up").isFalse();
    assertThat(bulkhead.inUse()).isEqualTo(1);
  }

  @Test
  void waitersThatGiveUpLeaveTheLineAtOnce() {
    bulkhead.forceAcquire();
    CompletableFuture<Void> patient = bulkhead.enqueue();
    for (int i = 0; i < 100; i++) {
      assertThat(bulkhead.enqueue().cancel(false)).isTrue();
    }
    assertThat(bulkhead.waiting()).isEqualTo(1);
    bulkhead.release();
    assertThat(patient).isCompleted();
  }

  @Test
  void aWaiterThatWasFailedFromOutsideTakesNoPermit() {
    bulkhead.forceAcquire();
    bulkhead.enqueue().completeExceptionally(new IllegalStateException());
    bulkhead.release();
    assertThat(bulkhead.tryAcquire()).isTrue();
  }

  @Test
  void aForcedPermitMustComeBackBeforeAnotherIsGiven() {
    bulkhead.forceAcquire();
    bulkhead.forceAcquire();
    CompletableFuture<Void> waiter = bulkhead.enqueue();
    bulkhead.release();
    assertThat(waiter).isNotDone();
    bulkhead.release();
    assertThat(waiter).isCompleted();
  }

  @Test
  void aNewLimitCountsThePermitsThatAreOut() {
    bulkhead.forceAcquire();
    CompletableFuture<Void> waiter = bulkhead.enqueue();
    bulkhead.setLimit(2);
    assertThat(waiter).isCompleted();
    assertThat(bulkhead.tryAcquire()).isFalse();

    bulkhead.setLimit(1);
    bulkhead.release();
    assertThat(bulkhead.tryAcquire()).isFalse();
    bulkhead.release();
    assertThat(bulkhead.tryAcquire()).isTrue();
  }

  @Test
  void aLongLineOfCallbacksThatReleaseAtOnceDoesNotOverflowTheStack() {
    bulkhead.forceAcquire();
    List<CompletableFuture<Void>> calls =
        IntStream.range(0, 50_000)
            .mapToObj(i -> bulkhead.enqueue().thenRun(bulkhead::release))
            .toList();
    bulkhead.release();
    assertThat(calls).allMatch(call -> call.isDone() && !call.isCompletedExceptionally());
    assertThat(bulkhead.inUse()).isZero();
  }

  @Test
  void aCallbackThatBlocksHoldsUpNoOtherThread() {
    bulkhead.forceAcquire();
    CompletableFuture<Void> first = bulkhead.enqueue();
    CompletableFuture<Void> second = bulkhead.enqueue();
    CompletableFuture<Void> callback =
        first.thenRun(
            () ->
                CompletableFuture.runAsync(bulkhead::release)
                    .orTimeout(1, TimeUnit.MINUTES)
                    .join());
    bulkhead.release();
    assertThat(callback).isCompleted();
    assertThat(second).isCompleted();
  }

  @Test
  void afterAnyMixOfThreadsEveryPermitIsBackAndTheLimitWasKept() throws Exception {
    bulkhead.setLimit(2);
    AtomicInteger inside = new AtomicInteger();
    Callable<Integer> caller =
        () -> {
          int most = 0;
          for (int i = 0; i < 3000; i++) {
            if (acquire(i % 3)) {
              most = Math.max(most, inside.incrementAndGet());
              inside.decrementAndGet();
              bulkhead.release();
            }
          }
          return most;
        };
    ExecutorService threads = Executors.newFixedThreadPool(6);
    try {
      for (Future<Integer> most : threads.invokeAll(Collections.nCopies(6, caller))) {
        assertThat(most.get()).isBetween(1, 2);
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(bulkhead.inUse()).isZero();
    assertThat(bulkhead.waiting()).isZero();
  }

  private boolean acquire(int way) throws Exception {
    return switch (way) {
      case 0 -> bulkhead.tryAcquire();
      case 1 -> !bulkhead.enqueue().cancel(false);
      default -> bulkhead.enqueue().thenApply(held -> true).get(1, TimeUnit.MINUTES);
    };
  }

  @Test
  void decisionsAgreeWithResilience4j() {
    for (int seed = 0; seed < 50; seed++) {
      Random random = new Random(seed);
      var oracle = io.github.resilience4j.bulkhead.Bulkhead.of("oracle", config(1));
      Bulkhead ours = new Bulkhead(1);
      for (int step = 0; step < 500; step++) {
        int action = random.nextInt(20);
        if (action < 11) {
          assertThat(ours.tryAcquire())
              .as("seed %d", seed)
              .isEqualTo(oracle.tryAcquirePermission());
        } else if (action == 11) {
          // Theirs would block on a limit below what is in use.
          ours.setLimit(ours.inUse() + random.nextInt(1, 4));
          oracle.changeConfig(config(ours.limit()));
        } else if (ours.inUse() > 0) {
          ours.release();
          oracle.onComplete();
        }
        assertThat(ours.limit() - ours.inUse())
            .isEqualTo(oracle.getMetrics().getAvailableConcurrentCalls());
      }
    }
  }

  private static BulkheadConfig config(int limit) {
    return BulkheadConfig.custom().maxConcurrentCalls(limit).build();
  }
}
