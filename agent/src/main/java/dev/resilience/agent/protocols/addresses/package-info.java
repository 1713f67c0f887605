/** Remembers which addresses of a host have hung, for all protocols. Depends on the spi. */
package dev.resilience.agent.protocols.addresses;
