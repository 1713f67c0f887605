/**
 * JDBC, for any driver and pool: statements, getting a connection, and the transactions between.
 */
package dev.resilience.agent.clients.jdbc;
