/**
 * One call's way through the policies, as steps that never block. It depends on the guards, and
 * knows none of the drivers that run it.
 */
package dev.resilience.agent.guard.call;
