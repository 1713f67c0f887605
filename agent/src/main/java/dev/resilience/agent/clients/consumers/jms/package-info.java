/**
 * JMS consumers of any provider, for {@code javax} and {@code jakarta}. It uses reflection alone.
 */
package dev.resilience.agent.clients.consumers.jms;
