/**
 * Makes each subscription to a method's publisher a guarded call. It knows no library: Reactor and
 * RxJava each give it a {@code Sources}.
 */
package dev.resilience.agent.clients.results.streams;
