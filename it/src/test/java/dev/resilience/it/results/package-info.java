/** Tests that a {@code method} rule sees each call as it really went. */
package dev.resilience.it.results;
