/** Remembers which addresses of a host have hung, for all protocols. Depends on the runtime. */
package dev.resilience.agent.protocols.addresses;
