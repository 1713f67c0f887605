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
    int limit = AdaptiveLimit.NONE;
    final AdaptiveLimit adaptive = new AdaptiveLimit(clock, next -> limit = next);
    final Deque<Sent> queue = new ArrayDeque<>();
    final PriorityQueue<Served> working =
        new PriorityQueue<>(Comparator.comparingLong(Served::endsAt));
    final Random random;
    ToDoubleFunction<Random> serviceMillis = r -> 40 + 20 * r.nextDouble();
    int workers;
    long now;
    int good;
    int rejected;

    /** The rule's timeout, or 0 for none. A call that times out leaves the queue. */
    long timeout;

    final TargetWatch watch = new TargetWatch();
    long successes;
    long successesAtTick;
    long timeouts;
    int peakInFlight;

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
          call.round().end(now - call.at(), clock.nanoTime());
          successes++;
          good += now - call.at() <= 500 * MILLI ? 1 : 0;
        }
        while (timeout > 0 && !queue.isEmpty() && now - queue.peek().at() >= timeout) {
          queue.remove().round().end(timeout, clock.nanoTime());
          timeouts++;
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
        peakInFlight = Math.max(peakInFlight, inFlight());
        if (millis % 100 == 0) {
          tick();
        }
      }
    }

    void tick() {
      if (timeout == 0) {
        adaptive.tick(inFlight());
      } else {
        watch.tick(
            now,
            inFlight(),
            successes > successesAtTick,
            timeouts,
            timeout,
            () -> successes == 0 ? -1 : 60 * MILLI);
        successesAtTick = successes;
        adaptive.follow(watch);
      }
    }

    void arrive() {
      if (inFlight() >= limit) {
        rejected++;
      } else {
        queue.add(new Sent(now, adaptive.begin(inFlight() + 1, clock.nanoTime())));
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
    assertThat(server.limit).isEqualTo(AdaptiveLimit.NONE);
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

  private static Simulation underATimeout(int workers) {
    Simulation server = new Simulation(1, workers);
    server.timeout = 10_000 * MILLI;
    return server;
  }

  @Test
  void underATimeoutABurstThatOnlyQueuesIsNotRejected() {
    Simulation server = underATimeout(8);
    server.run(10, 20);

    server.run(5, 400);
    assertThat(server.rejected).isZero();
    assertThat(server.peakInFlight).isGreaterThan(1000);
  }

  @Test
  void underATimeoutSlowCallsAreNotRejectedAtAColdStartOrAfterFastOnes() {
    Simulation server = underATimeout(10_000);
    server.serviceMillis = r -> 4000;
    server.run(20, 100);
    assertThat(server.rejected).isZero();

    server.serviceMillis = r -> 5;
    server.run(20, 100);
    server.serviceMillis = r -> 8000;
    server.run(20, 8);
    assertThat(server.rejected).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 20, 50, 400})
  void underATimeoutAHangIsBoundedAndTheBurstAfterItIsNotRejected(int perSecond) {
    Simulation server = underATimeout(32);
    server.run(30, perSecond);
    server.workers = 0;
    server.run(40, perSecond);
    assertThat(server.peakInFlight).isLessThanOrEqualTo(Math.max(100, 25 + 5 * perSecond / 2) + 10);

    server.workers = 32;
    server.run(1, perSecond);
    server.run(5, 1000);
    assertThat(server.rejected).isZero();
  }

  @Test
  void underATimeoutCallsThatAreNeverAnsweredDoNotHideTheTargetsRecovery() {
    Simulation server = underATimeout(10_000);
    server.run(10, 100);
    server.serviceMillis = r -> 1e6;
    server.run(3, 100);
    assertThat(server.rejected).isPositive();

    server.serviceMillis = r -> 50;
    server.run(2, 100);
    server.run(3, 100);
    assertThat(server.rejected).isZero();
  }

  @Test
  void underATimeoutAnOverloadIsLimitedOnceCallsTimeOut() {
    Simulation server = underATimeout(8);
    server.timeout = 2000 * MILLI;
    server.run(10, 100);
    server.run(15, 400);
    long timeouts = server.timeouts;
    long successes = server.successes;

    server.run(20, 400);
    assertThat(server.timeouts).isPositive().isEqualTo(timeouts);
    assertThat(server.successes - successes).isGreaterThan((long) (0.9 * 160 * 20));
  }

  @Test
  void aPauseOfThisJvmIsNotTakenForAHang() {
    Simulation server = underATimeout(8);
    server.run(1, 400);
    server.tick();

    server.now += 8000 * MILLI;
    server.tick();
    assertThat(server.inFlight()).isGreaterThan(TargetWatch.HUNG_LIMIT);
    assertThat(server.limit).isEqualTo(AdaptiveLimit.NONE);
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
