/** The rate limiter. Depends only on its settings and the clock. */
package dev.resilience.agent.policy.ratelimit;
