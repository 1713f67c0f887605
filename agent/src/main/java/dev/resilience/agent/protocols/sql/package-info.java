/**
 * What is true of SQL databases, whichever API reaches them: what the text of a statement does to
 * transactions, data, locks and its connection, and what an error says about the database.
 */
package dev.resilience.agent.protocols.sql;
