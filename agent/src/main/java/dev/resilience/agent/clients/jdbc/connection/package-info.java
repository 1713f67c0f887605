/**
 * The methods of a connection and of an XA resource: ending transactions, settings, and passing
 * calls on to a substitute.
 */
package dev.resilience.agent.clients.jdbc.connection;
