/**
 * What the producers of Kafka, JMS and RabbitMQ share: a broker's addresses, the calls that a
 * timeout has to spare, and sends that are judged by a later acknowledgement.
 */
package dev.resilience.agent.protocols.messaging;
