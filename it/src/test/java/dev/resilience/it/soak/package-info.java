/** The soak: one JVM under mixed calls, faults, reloads and scrapes. See docs/soak.md. */
package dev.resilience.it.soak;
