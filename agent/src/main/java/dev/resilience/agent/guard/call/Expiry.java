package dev.resilience.agent.guard.call;

/** How an attempt fared against its deadline. */
public enum Expiry {
  IN_TIME,
  /** It ended late by itself, so its outcome is genuine. */
  LATE,
  /** The agent stopped it, so its outcome may be an artefact of that. */
  STOPPED
}
