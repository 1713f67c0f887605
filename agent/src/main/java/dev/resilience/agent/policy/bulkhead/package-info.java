/**
 * The semaphore bulkhead, its line of waiters, and the limit that {@code auto} finds. Depends only
 * on its settings and the clock.
 */
package dev.resilience.agent.policy.bulkhead;
