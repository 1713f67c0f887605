package dev.resilience.agent.policy.breaker;

import dev.resilience.agent.runtime.Durations;
import dev.resilience.rules.BreakerSettings;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The outcomes of a window or a round of probes at one moment, held against the thresholds. */
final class Tally {
  final long calls;
  final long failed;
  final long slow;
  final long slowFailed;
  private final long minimum;
  private final BreakerSettings settings;

  Tally(long calls, BadOutcomes bad, long minimum, BreakerSettings settings) {
    this.calls = calls;
    this.failed = bad.failed;
    this.slow = bad.slow;
    this.slowFailed = bad.slowFailed;
    this.minimum = minimum;
    this.settings = settings;
  }

  boolean hasMinimum() {
    return calls >= minimum;
  }

  double rate(long count) {
    return hasMinimum() ? count * 100.0 / calls : -1;
  }

  boolean isBreach() {
    return tooManyFailed() || reaches(slow, settings.slowCallRateThreshold);
  }

  /** Says why a breach is one: "10 of 12 calls failed (83%, threshold 30%), last: HTTP 503". */
  String explain(String noun, @Nullable String lastFailure) {
    if (tooManyFailed()) {
      return share(failed, noun + " failed", settings.failureRateThreshold)
          + (lastFailure == null ? "" : ", last: " + lastFailure);
    }
    Duration limit = settings.slowCallDurationThreshold;
    String were =
        limit == null ? " were slow" : " were slower than " + Durations.text(limit.toNanos());
    return share(slow, noun + were, settings.slowCallRateThreshold);
  }

  private boolean tooManyFailed() {
    return reaches(failed, settings.failureRateThreshold);
  }

  private boolean reaches(long count, double threshold) {
    return count > 0 && rate(count) >= threshold;
  }

  private String share(long count, String what, double threshold) {
    String limit = BigDecimal.valueOf(threshold).stripTrailingZeros().toPlainString();
    return count
        + " of "
        + calls
        + " "
        + what
        + " ("
        + Math.round(rate(count))
        + "%, threshold "
        + limit
        + "%)";
  }
}
