/**
 * Makes each subscription to a Mono or a Flux a guarded call. Compiled against Reactor, and loaded
 * beside the application's copy of it.
 */
package dev.resilience.agent.clients.reactor.typed;
