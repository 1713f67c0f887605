/** What all work inside JDBC shares: how a guard sees it, and how it is stopped. */
package dev.resilience.agent.clients.jdbc.work;
