/** Running a statement and reading its rows, and the other work that a transaction can contain. */
package dev.resilience.agent.clients.jdbc.statement;
