package dev.resilience.agent.guard.call;

/** What may still be done about a failed attempt, given what happened inside it. */
public enum Remedies {
  ALL,
  /** Another attempt is ruled out, as when a call inside this one has used up its own retries. */
  FALLBACK_ONLY,
  /** The caller has to get the failure, as when it must roll back what the attempt has changed. */
  NONE
}
