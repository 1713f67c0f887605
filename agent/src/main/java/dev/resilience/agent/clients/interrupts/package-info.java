/**
 * Keeps a timeout's interrupt away from all that it would harm: channels, embedded databases and
 * shared connections. Depends on the weaver and the spi.
 */
package dev.resilience.agent.clients.interrupts;
