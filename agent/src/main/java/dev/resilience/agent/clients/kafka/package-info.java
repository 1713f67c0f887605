/** The sends of Kafka's producer. */
package dev.resilience.agent.clients.kafka;
