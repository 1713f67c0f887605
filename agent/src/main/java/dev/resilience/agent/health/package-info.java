/** Probes a target's health check over HTTP while its breaker is open. */
package dev.resilience.agent.health;
