/** The part of the support for {@code amqp} rules that is compiled against RabbitMQ's client. */
package dev.resilience.agent.clients.amqp.typed;
