package dev.resilience.it.hunt.judge;

/** An invariant that one run did not keep, and how that shows. */
public record Breach(Invariant invariant, String evidence) {}
