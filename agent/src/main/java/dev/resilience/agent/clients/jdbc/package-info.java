/**
 * JDBC, for any driver and pool: statements, getting a connection, and the transactions between.
 * The adapters here read SQL with the package sql, and keep what they learn in the package
 * connection.
 */
package dev.resilience.agent.clients.jdbc;
