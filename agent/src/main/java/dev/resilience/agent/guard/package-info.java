/**
 * Rule to target to guard, and one call's way through a guard's policies. Depends on the policies
 * and the rules; knows no client, no weaving and no metrics library.
 */
package dev.resilience.agent.guard;
