package dev.resilience.agent.spi;

/** Marks the exception of a call that a guard turned away, so that outer guards know it. */
public interface Rejected {}
