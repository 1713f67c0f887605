/**
 * The brokers that tests start, and the tests of {@code kafka}, {@code jms} and {@code amqp} rules.
 */
package dev.resilience.it.brokers;
