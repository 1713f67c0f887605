/**
 * Keeps a host with several addresses reachable under a timeout: an address that hung is tried last
 * for a while. It works below the clients, so database drivers and plain sockets gain too. Depends
 * on the weaver, the spi and {@code protocols.addresses}.
 */
package dev.resilience.agent.clients.addresses;
