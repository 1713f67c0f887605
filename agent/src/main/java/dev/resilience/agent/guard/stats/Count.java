package dev.resilience.agent.guard.stats;

import dev.resilience.agent.spi.Refusal;
import dev.resilience.rules.FallbackSettings;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** What a guard counts. */
public enum Count {
  /** Attempts, by verdict. */
  SUCCESSFUL("successful"),
  FAILED("failed"),
  IGNORED("ignored"),

  /** The ignored attempts that the target did answer, as it did not a cancelled one. */
  IGNORED_ANSWERS("answered and ignored"),
  TIMEOUTS("timed out"),
  INJECTED("given an injected fault"),

  /** The log's summaries list the counts from here to {@link #HEDGES_WON} in this order. */
  REJECTED_OPEN("rejected by the open circuit"),
  REJECTED_BULKHEAD("rejected by the full bulkhead"),
  REJECTED_RATE("rejected by the rate limit"),
  REJECTED_SHED("shed for lack of CPU"),
  REJECTED_RAMP_UP("rejected while ramping up"),
  /**
   * Calls that were not rejected: they waited, or could wait no longer and were made all the same.
   */
  WAITED("made to wait"),
  LET_THROUGH("let through in place of a wait"),

  /** Attempts beside a slow one, and those of them that answered first. */
  HEDGES("hedged"),
  HEDGES_WON("answered by a hedge"),
  /** Attempts after a failed one. */
  RETRIES("retried"),
  RETRIES_OVER_BUDGET("not retried for lack of budget"),

  /** Rejections of a call's later attempt, and calls that went to a fallback with no attempt. */
  RETRIES_REJECTED("rejected at a retry"),
  DIVERTED("sent straight to a fallback"),

  /** Whole calls, by how they ended before any fallback. */
  SUCCESSFUL_WITH_RETRY("successful after a retry"),
  FAILED_WITH_RETRY("failed after a retry"),
  FAILED_WITHOUT_RETRY("failed without a retry"),
  FALLBACK_VALUE("answered by the value fallback"),
  FALLBACK_METHOD("answered by the method fallback"),
  FALLBACK_LAST_GOOD("answered by the lastGood fallback"),
  FALLBACK_RESPONSE("answered by the response fallback"),
  FALLBACK_ALTERNATE("answered by the alternate fallback"),
  FALLBACK_QUEUE("answered by the queue fallback"),
  FALLBACK_NONE("answered by no fallback");

  /** These count the calls that a fallback did answer. */
  public static final Set<Count> FALLBACKS =
      Collections.unmodifiableSet(EnumSet.range(FALLBACK_VALUE, FALLBACK_QUEUE));

  /** Follows a number in a summary. */
  public final String words;

  Count(String words) {
    this.words = words;
  }

  public static Count of(FallbackSettings fallback) {
    switch (fallback.kind()) {
      case "value":
        return FALLBACK_VALUE;
      case "method":
        return FALLBACK_METHOD;
      case "lastGood":
        return FALLBACK_LAST_GOOD;
      case "response":
        return FALLBACK_RESPONSE;
      case "alternate":
        return FALLBACK_ALTERNATE;
      case "queue":
        return FALLBACK_QUEUE;
      default:
        throw new IllegalArgumentException(fallback.kind());
    }
  }

  /** What a rejection for this reason is counted as. */
  public static Count of(Refusal cause) {
    switch (cause) {
      case BULKHEAD:
        return REJECTED_BULKHEAD;
      case RATE_LIMIT:
        return REJECTED_RATE;
      case CPU:
        return REJECTED_SHED;
      case RAMP_UP:
        return REJECTED_RAMP_UP;
      default:
        return REJECTED_OPEN;
    }
  }
}
