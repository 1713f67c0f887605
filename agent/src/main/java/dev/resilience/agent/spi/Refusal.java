package dev.resilience.agent.spi;

/** Why a call was not let in. */
public enum Refusal {
  /** The client sent it straight to the fallbacks. See {@link FallbackAnswers#reasonToDivert}. */
  DIVERTED,
  CIRCUIT,
  RAMP_UP,
  CPU,
  RATE_LIMIT,
  BULKHEAD,
  /** The caller was interrupted, or cancelled the call, while it waited. */
  GIVEN_UP
}
