/**
 * JDBC, for any driver and pool. This package says which methods are woven, and its subpackages
 * hold their adapters, one for each job.
 */
package dev.resilience.agent.clients.jdbc;
