/** Makes a scenario from a seed. It starts nothing and reads no clock. */
package dev.resilience.it.hunt.generate;
