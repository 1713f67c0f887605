/**
 * Benchmarks, as ratios to a peer in the same run. {@code mvn -q -Pbench verify} runs them at full
 * size; any other build runs them in miniature, so that they cannot rot. They assert that they
 * measure the right thing, never how fast it is.
 */
package dev.resilience.it.bench;
