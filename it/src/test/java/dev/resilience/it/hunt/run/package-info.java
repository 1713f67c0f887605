/** Runs scenarios side by side in a real JVM, and disturbs that JVM meanwhile. */
package dev.resilience.it.hunt.run;
