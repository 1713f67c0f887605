/** The part of the support for Kafka's producer that is compiled against its client. */
package dev.resilience.agent.clients.kafka.typed;
