/** Operations of MongoDB's synchronous driver. */
package dev.resilience.agent.clients.mongodb;
