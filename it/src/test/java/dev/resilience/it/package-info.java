/** Black-box tests: they judge by what a server received, what the application saw, and the log. */
package dev.resilience.it;
