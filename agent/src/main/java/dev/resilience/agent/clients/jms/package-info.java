/**
 * Connecting and sending through ActiveMQ Classic and Artemis. The code is compiled against no
 * client, so that it serves {@code javax.jms} and {@code jakarta.jms} alike.
 */
package dev.resilience.agent.clients.jms;
