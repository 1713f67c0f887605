/**
 * Generates applications, rules and faults from seeds, runs them under the built jar, judges what
 * happened and shrinks what went wrong. See docs/hunt.md.
 */
package dev.resilience.it.hunt;
