/**
 * The circuit breaker: one object for each phase in a state, and the windows that judge the calls
 * of a closed one. Depends only on its settings and the clock.
 */
package dev.resilience.agent.policy.breaker;
