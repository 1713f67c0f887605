/** Blocking sockets that no other kind of call covers. */
package dev.resilience.agent.clients.tcp;
