/** Checks a run's history against the invariants. It demands of no call that it be quick. */
package dev.resilience.it.hunt.judge;
