/** Adds a made-up kind of call to the agent, as a contributor would, and uses it. */
package dev.resilience.it.kinds;
