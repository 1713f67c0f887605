/**
 * Prints rules files, for {@code import} and {@code suggest}. It depends only on {@code schema}.
 */
package dev.resilience.rules.write;
