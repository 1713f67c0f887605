/** What is compiled against Kafka's client. It keeps to the API that versions 2 to 4 share. */
package dev.resilience.agent.clients.consumers.kafka;
