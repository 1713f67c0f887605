/**
 * Notices calls that hang or pass their deadline, and stops a blocked thread without harming what
 * it does next. Depends on the guard's types; the drivers depend on it.
 */
package dev.resilience.agent.guard.deadline;
