/** The stated limits on input files, through the built jar and under caps on heap and time. */
package dev.resilience.it.limits;
