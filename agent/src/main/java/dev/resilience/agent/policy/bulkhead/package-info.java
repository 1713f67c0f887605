/** The semaphore bulkhead and its line of waiters. Depends on nothing but the JDK. */
package dev.resilience.agent.policy.bulkhead;
