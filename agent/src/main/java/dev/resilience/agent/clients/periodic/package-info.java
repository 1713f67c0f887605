/**
 * Keeps a rejection or a timeout from ending a periodic task for good. Depends on the weaver and on
 * the spi's exception marks.
 */
package dev.resilience.agent.clients.periodic;
