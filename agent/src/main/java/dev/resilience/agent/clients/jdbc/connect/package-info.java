/**
 * Getting a connection from a driver or a pool, giving it back, and the work that pools and drivers
 * do by themselves.
 */
package dev.resilience.agent.clients.jdbc.connect;
