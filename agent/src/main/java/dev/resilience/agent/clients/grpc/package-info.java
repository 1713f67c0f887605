/** Outgoing calls of grpc-java. Only {@code typed} sees its classes. */
package dev.resilience.agent.clients.grpc;
