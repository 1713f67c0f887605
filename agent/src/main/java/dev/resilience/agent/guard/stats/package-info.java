/** What a guard counts and measures. It depends on no other part of {@code guard}. */
package dev.resilience.agent.guard.stats;
