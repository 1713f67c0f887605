package dev.resilience.agent.policy.bulkhead;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ParkedPermitsTest {
  private final Bulkhead bulkhead = new Bulkhead(4);

  /** Each thread goes round often, and has parking start again and again. */
  private void onThreads(int threads, int rounds, IntConsumer round) {
    Runnable loop =
        () -> {
          for (int i = 0; i < rounds; i++) {
            if (i % 7 == 0) {
              bulkhead.startParking();
            }
            round.accept(i);
          }
        };
    List<CompletableFuture<Void>> running =
        IntStream.range(0, threads)
            .mapToObj(i -> CompletableFuture.runAsync(loop, task -> new Thread(task).start()))
            .toList();
    running.forEach(CompletableFuture::join);
  }

  private void parkOnOtherThreads() {
    onThreads(
        3,
        1,
        i -> {
          assertThat(bulkhead.tryAcquire()).isTrue();
          bulkhead.release();
        });
  }

  private long takeAll() {
    return IntStream.range(0, 10).filter(i -> bulkhead.tryAcquire()).count();
  }

  @Test
  void permitsThatOtherThreadsHaveParkedAreFree() {
    parkOnOtherThreads();
    assertThat(bulkhead.inUse()).isZero();
    assertThat(takeAll()).isEqualTo(4);
  }

  @Test
  void aParkedPermitDoesNotGetAroundALowerLimitOrForcedCalls() {
    bulkhead.startParking();
    bulkhead.tryAcquire();
    bulkhead.tryAcquire();
    bulkhead.release();
    bulkhead.setLimit(1);
    assertThat(takeAll()).isZero();

    bulkhead.setLimit(2);
    bulkhead.startParking();
    bulkhead.release();
    bulkhead.forceAcquire();
    bulkhead.forceAcquire();
    assertThat(takeAll()).isZero();
  }

  @Test
  void noThreadIsTurnedAwayWhileThereIsAPermitForEach() {
    bulkhead.setLimit(6);
    onThreads(
        3,
        200_000,
        i -> {
          assertThat(bulkhead.tryAcquire()).isTrue();
          assertThat(bulkhead.tryAcquire()).isTrue();
          bulkhead.release();
          bulkhead.release();
        });
    assertThat(takeAll()).isEqualTo(6);
  }

  @Test
  void withMoreThreadsThanPermitsTheLimitHoldsAndEveryWaiterWakes() {
    bulkhead.setLimit(2);
    AtomicInteger inside = new AtomicInteger();
    onThreads(
        6,
        20_000,
        i -> {
          if (i % 3 == 0) {
            bulkhead.enqueue().join();
          } else if (!bulkhead.tryAcquire()) {
            return;
          }
          assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(2);
          inside.decrementAndGet();
          bulkhead.release();
        });
    assertThat(takeAll()).isEqualTo(2);
  }
}
