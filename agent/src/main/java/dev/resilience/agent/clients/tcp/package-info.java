/**
 * The JDK's outgoing sockets: notes their peers and traffic for discovery, and hands those that
 * block to {@code tcp} rules. Depends on the peers, the weaver and the spi.
 */
package dev.resilience.agent.clients.tcp;
