/** The rules file as immutable values. Knows nothing of agents. */
package dev.resilience.rules;
