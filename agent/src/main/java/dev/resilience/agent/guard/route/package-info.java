/**
 * Keeps the rules in force and their guards, and finds the guard for a target. It depends on the
 * guards, and knows nothing of a single call.
 */
package dev.resilience.agent.guard.route;
