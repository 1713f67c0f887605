/** Shows what the guards do, and changes none of it. May depend on {@code guard} and below. */
package dev.resilience.agent.observe;
