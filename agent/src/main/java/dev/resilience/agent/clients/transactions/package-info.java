/**
 * Follows the transactions that are not one JDBC connection's own: those of JTA, of frameworks and
 * of brokers. It knows their libraries by name only, and reports through {@code spi}.
 */
package dev.resilience.agent.clients.transactions;
