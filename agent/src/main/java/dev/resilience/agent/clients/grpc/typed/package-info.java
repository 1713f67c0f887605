/**
 * Guards a channel's calls. Compiled against grpc-api, and loaded beside the application's copy.
 */
package dev.resilience.agent.clients.grpc.typed;
