/** Connecting and sending through JMS. */
package dev.resilience.agent.clients.jms;
