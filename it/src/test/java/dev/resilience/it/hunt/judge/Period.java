package dev.resilience.it.hunt.judge;

/** A stretch of time in which the JVM was being disturbed, in milliseconds since 1970. */
public record Period(long from, long until) {
  public long overlapWith(long otherFrom, long otherUntil) {
    return Math.max(0, Math.min(until, otherUntil) - Math.max(from, otherFrom));
  }
}
