/** Calls that wait for an open breaker, and message consumers on real brokers. */
package dev.resilience.it.consumers;
