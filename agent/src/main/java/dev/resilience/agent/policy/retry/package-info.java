/**
 * How long to wait before another attempt, and whether one can be afforded. Depends only on the
 * retry settings and the clock.
 */
package dev.resilience.agent.policy.retry;
