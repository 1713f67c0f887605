/**
 * Operations of MongoDB's synchronous driver. Its internal classes move between versions, so they
 * are read by name. Depends on the weaver and the spi.
 */
package dev.resilience.agent.clients.mongodb;
