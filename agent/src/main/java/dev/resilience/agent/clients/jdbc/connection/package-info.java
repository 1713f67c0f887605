/**
 * What is known of each physical JDBC connection: its database, its transaction, its locks, and how
 * to replace it. The adapters in the package above report to it.
 */
package dev.resilience.agent.clients.jdbc.connection;
