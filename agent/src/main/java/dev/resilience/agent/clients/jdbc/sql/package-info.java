/**
 * Reads the text of SQL: what it does to a transaction, to data, to locks and to the state of its
 * connection. It depends on nothing else in the agent.
 */
package dev.resilience.agent.clients.jdbc.sql;
