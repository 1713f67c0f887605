/** The agent in each JVM and host that docs/support.md lists. */
package dev.resilience.it.hosts;
