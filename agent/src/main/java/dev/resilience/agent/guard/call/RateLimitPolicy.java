package dev.resilience.agent.guard.call;

import dev.resilience.agent.policy.ratelimit.RateLimiter;
import dev.resilience.agent.runtime.Durations;
import dev.resilience.agent.spi.Refusal;
import org.jspecify.annotations.Nullable;

/** Books a permit of the rate limit, and has the call wait until it is due. */
final class RateLimitPolicy extends Policy {
  private final RateLimiter limiter;

  RateLimitPolicy(RateLimiter limiter) {
    this.limiter = limiter;
  }

  @Override
  @Nullable Step apply(Call call) {
    long wait =
        call.getsConnection()
            ? 0
            : limiter.reserve(call.admitter.patience(call.plan.limiterWaitNanos));
    if (wait < 0) {
      return call.admitter.refuse(
          Refusal.RATE_LIMIT,
          "rate limit of "
              + limiter.settings().limitForPeriod
              + " is used up, next permit in "
              + Durations.text(limiter.nanosUntilPermit()));
    }
    return wait == 0 ? null : call.admitter.waitAt(this, wait);
  }
}
