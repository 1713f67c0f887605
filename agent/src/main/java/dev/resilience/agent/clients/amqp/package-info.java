/** Connecting and publishing through RabbitMQ's client. */
package dev.resilience.agent.clients.amqp;
