/**
 * One rule's state for one target: its breaker, permits and waiting calls, and the plan that joins
 * them to the rule's settings. No class here or below names a kind of call or a client.
 */
package dev.resilience.agent.guard;
