package dev.resilience.agent.spi;

/** Marks the exception of a call that a guard stopped, so that outer guards know it. */
public interface TimedOut {}
