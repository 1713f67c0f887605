/** Reactor, WebClient and gRPC. */
package dev.resilience.it.reactive;
