package dev.resilience.agent.clients.consumers.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Consumer;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import dev.resilience.agent.spi.PatientCaller;

/** Carries one delivery to the application's consumer, on the thread that runs that consumer. */
final class WaitingConsumer extends DefaultConsumer {
  private final Consumer consumer;
  private final Delivery delivery;

  WaitingConsumer(Channel channel, Consumer consumer, Delivery delivery) {
    super(channel);
    this.consumer = consumer;
    this.delivery = delivery;
  }

  @Override
  public void handleDelivery(
      String tag, Envelope envelope, AMQP.BasicProperties properties, byte[] body) {
    if (!delivery.awaitTurn()) {
      delivery.requeue();
      return;
    }
    delivery.waitEnded();
    PatientCaller previous = PatientCaller.replace(delivery);
    try {
      consumer.handleDelivery(tag, envelope, properties, body);
    } catch (Throwable failure) {
      // The client would do the same, but would name this object as the consumer.
      getChannel()
          .getConnection()
          .getExceptionHandler()
          .handleConsumerException(getChannel(), failure, consumer, tag, "handleDelivery");
    } finally {
      PatientCaller.replace(previous);
    }
  }
}
