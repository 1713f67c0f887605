/**
 * Converts between the subscribers of Reactive Streams and the agent's own. Compiled against that
 * API, and loaded beside the application's copy of Reactor or RxJava.
 */
package dev.resilience.agent.clients.results.reactivestreams;
