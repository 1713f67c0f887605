/** Methods that return Reactor's Mono or Flux. Only {@code typed} sees Reactor's classes. */
package dev.resilience.agent.clients.reactor;
