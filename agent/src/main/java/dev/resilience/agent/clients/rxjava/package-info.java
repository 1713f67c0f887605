/**
 * Methods that return a type of RxJava 1, 2 or 3. Only {@code v1} and {@code v2} see its classes.
 */
package dev.resilience.agent.clients.rxjava;
