/** The guarantees of docs/safety.md that hold for methods, stops and exceptions. */
package dev.resilience.it.safety;
