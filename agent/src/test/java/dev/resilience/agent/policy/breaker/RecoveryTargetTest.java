package dev.resilience.agent.policy.breaker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.policy.FakeClock;
import dev.resilience.agent.policy.Sections;
import dev.resilience.rules.BreakerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds the default breaker to its targets over outages of many lengths. A call comes every 20 ms.
 * One that is sent during the outage is never answered, not even once the outage is over.
 */
class RecoveryTargetTest {
  private static final BreakerSettings DEFAULTS = Sections.breaker("");
  private static final long MILLI = 1_000_000;
  private static final long NEVER = Long.MAX_VALUE;
  private static final int STEP_MILLIS = 20;

  /** A probe in flight, with the times in milliseconds at which it turns slow and fails. */
  private record Probe(Ticket ticket, long slowAt, long failsAt) {}

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "failing at once,                       0,      ,  false",
    "a timeout of 300 ms,                   300,    ,  false",
    "a timeout of 1 s,                      1000,   ,  false",
    "writes with a timeout of 5 s,          5000,   ,  false",
    "writes with a slow threshold as well,  5000,  500, false",
    "reads with a timeout of 10 s,          10000,  ,  true",
    "reads with a timeout of 2 minutes,     120000, ,  true",
    "reads with only a slow threshold,      ,      2000, true"
  })
  void itClosesInTimeAndProbesAboutOnceASecondAtMost(
      String outage, Long timeoutMillis, Long slowMillis, boolean mayStopEarly) {
    Random random = new Random(outage.hashCode());
    long timeout = timeoutMillis == null ? NEVER : timeoutMillis * MILLI;
    for (int run = 0; run < 150; run++) {
      long length = 100L + random.nextInt(run % 10 == 0 ? 900_000 : 20_000);
      FakeClock clock = new FakeClock();
      CircuitBreaker breaker = new CircuitBreaker(DEFAULTS, clock, transition -> {}, random);
      breaker.trip("the outage began");
      List<Probe> inFlight = new ArrayList<>();
      long allowed = length + (length <= 15_000 ? 2000 : length / 10 + 1000);
      long now = 0;
      int probes = 0;
      int mostInFlight = 0;
      for (; breaker.state() != State.CLOSED && now <= allowed; now += STEP_MILLIS) {
        Ticket ticket = breaker.admit();
        if (ticket != null && now >= length) {
          ticket.record(false, false, null);
        } else if (ticket != null) {
          probes++;
          // The breaker gives up on a probe after a minute, whatever its timeout.
          long failsAt = now + Math.min(60_000, ticket.timeout(timeout, mayStopEarly) / MILLI + 1);
          inFlight.add(new Probe(ticket, slowMillis == null ? NEVER : now + slowMillis, failsAt));
          mostInFlight = Math.max(mostInFlight, inFlight.size());
        }
        clock.advanceMillis(STEP_MILLIS);
        passTime(inFlight, now + STEP_MILLIS);
      }
      assertThat(breaker.state()).as("after an outage of %d ms", length).isEqualTo(State.CLOSED);
      assertThat(probes).as("probes in %d ms", length).isLessThanOrEqualTo((int) (length / 800));
      assertThat(mostInFlight).isLessThanOrEqualTo(3);
    }
  }

  private static void passTime(List<Probe> inFlight, long now) {
    for (Probe probe : List.copyOf(inFlight)) {
      if (now >= probe.failsAt) {
        inFlight.remove(probe);
        probe.ticket.record(true, false, "timeout");
      } else if (now >= probe.slowAt) {
        probe.ticket.recordHang();
      }
    }
  }
}
