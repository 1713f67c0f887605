package dev.resilience.agent.spi;

/**
 * Stands for an attempt and all that it is inside. A client carries it to wherever the attempt's
 * inner calls begin, as along a subscription, and gives it to {@link Calls#start}.
 */
public interface EnclosingAttempt {}
