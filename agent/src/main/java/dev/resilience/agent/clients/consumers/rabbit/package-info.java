/** What is compiled against RabbitMQ's client, version 5. It reads Spring AMQP by reflection. */
package dev.resilience.agent.clients.consumers.rabbit;
