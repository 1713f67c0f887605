/**
 * How a guard's target is doing, and its last 15 minutes. The page, {@code status} and the log all
 * read this one judgement. It comes from counts that are kept anyway, so a healthy call does
 * nothing for it.
 */
package dev.resilience.agent.guard.condition;
