package dev.resilience.agent.policy.bulkhead;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.FakeClock;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdaptiveLimitTest {
  private static final long MILLI = 1_000_000;

  /** Workers behind an endless queue, with calls that arrive at random, in simulated time. */
  private static final class Simulation {
    record Sent(long at, AdaptiveLimit.Round round) {}

    record Served(long endsAt, Sent call) {}

    final FakeClock clock = new FakeClock();
    final AdaptiveLimit adaptive = new AdaptiveLimit(clock, limit -> {});
    final Deque<Sent> queue = new ArrayDeque<>();
    final PriorityQueue<Served> working =
        new PriorityQueue<>(Comparator.comparingLong(Served::endsAt));
    final Random random;
    ToDoubleFunction<Random> serviceMillis = r -> 40 + 20 * r.nextDouble();
    int workers;
    long now;
    int good;
    int rejected;

    Simulation(long seed, int workers) {
      this.random = new Random(seed);
      this.workers = workers;
    }

    /** Counts afresh. A call is good if it is answered within 500 ms. */
    void run(int seconds, double perSecond) {
      good = 0;
      rejected = 0;
      for (int millis = 0; millis < seconds * 1000; millis++) {
        now += MILLI;
        clock.advanceMillis(1);
        while (!working.isEmpty() && working.peek().endsAt() <= now) {
          Sent call = working.remove().call();
          call.round().end(now - call.at());
          good += now - call.at() <= 500 * MILLI ? 1 : 0;
        }
        for (int i = 0; i < 10; i++) {
          if (random.nextDouble() < perSecond / 10_000) {
            arrive();
          }
        }
        while (working.size() < workers && !queue.isEmpty()) {
          working.add(
              new Served(
                  now + (long) (serviceMillis.applyAsDouble(random) * MILLI), queue.remove()));
        }
        if (millis % 100 == 0) {
          adaptive.tick(inFlight());
        }
      }
    }

    void arrive() {
      if (inFlight() >= adaptive.limit()) {
        rejected++;
      } else {
        queue.add(new Sent(now, adaptive.begin(inFlight() + 1)));
      }
    }

    int inFlight() {
      return queue.size() + working.size();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void itFollowsACapacityThatFallsFourfoldAndComesBack(long seed) {
    Simulation server = new Simulation(seed, 32);
    server.run(20, 400);
    assertThat(server.rejected).isZero();

    server.workers = 8;
    server.run(20, 400);
    assertThat(server.good).isGreaterThan((int) (0.9 * 160 * 20));

    server.workers = 32;
    server.run(20, 400);
    assertThat(server.good).isGreaterThan((int) (0.95 * 400 * 20));
    assertThat(server.adaptive.limit()).isEqualTo(AdaptiveLimit.NONE);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void itKeepsUpWithASmallServerWhoseCallsAreSlowToTell(long seed) {
    Simulation server = new Simulation(seed, 16);
    server.serviceMillis = r -> 100;
    server.run(10, 100);

    server.workers = 4;
    server.run(20, 100);
    assertThat(server.good).isGreaterThan((int) (0.9 * 40 * 20));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void aTargetThatIsOverloadedFromTheStartIsStillKeptUseful(long seed) {
    Simulation server = new Simulation(seed, 8);
    server.run(10, 400);
    server.run(30, 400);
    assertThat(server.good).isGreaterThan((int) (0.9 * 160 * 30));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void aHealthyTargetWithUnevenLatencyAndBurstsSeesNoRejection(long seed) {
    Simulation server = new Simulation(seed, 10_000);
    server.serviceMillis = r -> r.nextBoolean() ? 1 : 100 * Math.exp(r.nextGaussian());
    for (double rate : new double[] {20, 2000, 5, 300, 3000}) {
      server.run(30, rate);
      assertThat(server.rejected).as("at %s a second", rate).isZero();
    }
  }

  @Test
  void aTargetThatIsSlowerForReasonsOfItsOwnIsSoonLeftAlone() {
    Simulation server = new Simulation(1, 10_000);
    server.run(10, 400);
    server.serviceMillis = r -> 180 + 40 * r.nextDouble();
    server.run(5, 400);
    server.run(20, 400);
    assertThat(server.rejected).isZero();
  }

  @Test
  void callsThatHangStopTheLimitFromGrowing() {
    Simulation server = new Simulation(1, 32);
    server.run(10, 50);
    server.workers = 0;
    server.run(30, 50);
    assertThat(server.inFlight()).isLessThan(100);

    server.workers = 32;
    server.run(10, 50);
    server.run(10, 50);
    assertThat(server.rejected).isZero();
  }
}
