/**
 * Finds the threads that handle brokers' messages, so that their calls wait where others would be
 * rejected. The waiting itself is in {@code guard}. This package uses reflection alone.
 */
package dev.resilience.agent.clients.consumers;
