package dev.resilience.agent.guard.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HistogramTest {
  private static final int THREADS = 4;
  private static final int EACH = 500_000;

  @Test
  void eachDurationIsCountedInItsOwnBucket() {
    Histogram histogram = new Histogram();
    long[] expected = new long[Histogram.BUCKETS];
    long total = 0;
    for (int bucket = 0; bucket < expected.length; bucket++) {
      long nanos = Histogram.upperNanos(bucket) - 1;
      expected[bucket] = bucket + 1L;
      histogram.record(nanos, bucket + 1);
      total += nanos * (bucket + 1);
    }

    assertThat(histogram.counts()).isEqualTo(expected);
    assertThat(histogram.totalNanos()).isEqualTo(total);
    assertThat(histogram.maxNanos()).isEqualTo(Histogram.upperNanos(Histogram.BUCKETS - 1) - 1);
  }

  @Test
  void threadsThatCollideLoseNothing() throws InterruptedException {
    Histogram histogram = new Histogram();
    Runnable work =
        () -> {
          for (int i = 0; i < EACH; i++) {
            histogram.record(5_000, 1);
          }
        };
    List<Thread> threads = Stream.generate(() -> new Thread(work)).limit(THREADS).toList();

    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(Arrays.stream(histogram.counts()).filter(count -> count > 0))
        .containsExactly((long) THREADS * EACH);
    assertThat(histogram.totalNanos()).isEqualTo(5_000L * THREADS * EACH);
  }
}
