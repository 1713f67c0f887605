/**
 * What is known of each physical connection: its database, its transaction, its locks, and how to
 * replace it. The adapters report to it.
 */
package dev.resilience.agent.clients.jdbc.session;
