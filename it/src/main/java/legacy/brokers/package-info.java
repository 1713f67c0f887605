/** Applications that send to Kafka, ActiveMQ, Artemis and RabbitMQ. */
package legacy.brokers;
