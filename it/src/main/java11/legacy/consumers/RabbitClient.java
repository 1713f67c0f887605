package legacy.consumers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;

/** RabbitMQ consumers. Each rejects a failed message, which then goes to the queue "dead". */
public final class RabbitClient implements BrokerClient {
  private static ConnectionFactory factory(String address) {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(Integer.parseInt(address.substring(address.indexOf(':') + 1)));
    return factory;
  }

  @Override
  public void send(String address, String queue, List<String> bodies) throws Exception {
    try (Connection connection = factory(address).newConnection()) {
      Channel channel = connection.createChannel();
      channel.confirmSelect();
      channel.queueDeclare(queue + ".dead", false, false, false, null);
      declare(channel, queue);
      for (String body : bodies) {
        channel.basicPublish("", queue, null, body.getBytes(UTF_8));
      }
      channel.waitForConfirmsOrDie();
    }
  }

  /**
   * A queue whose name begins with "quorum" is one. With "hiddenQuorum" it is declared past {@code
   * queueDeclare}, as if an operator had made it.
   */
  private static void declare(Channel channel, String queue) throws IOException {
    Map<String, Object> arguments =
        new HashMap<>(
            Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", queue + ".dead"));
    if (queue.startsWith("hiddenQuorum")) {
      arguments.putAll(Map.of("x-queue-type", "quorum", "x-delivery-limit", 1));
      channel.rpc(
          new AMQP.Queue.Declare.Builder().queue(queue).durable().arguments(arguments).build());
    } else if (queue.startsWith("quorum")) {
      arguments.putAll(Map.of("x-queue-type", "quorum", "x-delivery-limit", 0));
      channel.queueDeclare(queue, true, false, false, arguments);
    } else {
      channel.queueDeclare(queue, false, false, false, arguments);
    }
  }

  /** A style that ends in "Briefly" declares a timeout of 10 s for its acknowledgements. */
  @Override
  public AutoCloseable consume(String address, String queue, String style, Handler handler)
      throws Exception {
    Map<String, Object> arguments =
        style.endsWith("Briefly") ? Map.of("x-consumer-timeout", 10_000) : Map.of();
    if (style.startsWith("spring")) {
      return inContainer(factory(address), queue, style, arguments, handler);
    }
    Connection connection = factory(address).newConnection();
    Channel channel = connection.createChannel();
    if (style.equals("get")) {
      return Consumers.loop(() -> get(channel, queue, handler), connection::close);
    }
    boolean autoAck = style.startsWith("autoAck");
    channel.basicQos(5);
    channel.basicConsume(
        queue,
        autoAck,
        arguments,
        (tag, delivery) -> {
          boolean handled = handler.tryToHandle(new String(delivery.getBody(), UTF_8));
          if (!autoAck) {
            answer(channel, delivery.getEnvelope().getDeliveryTag(), handled);
          }
        },
        tag -> {});
    return connection;
  }

  private static void get(Channel channel, String queue, Handler handler) throws Exception {
    while (true) {
      GetResponse response = channel.basicGet(queue, false);
      if (response == null) {
        Thread.sleep(50);
      } else {
        boolean handled = handler.tryToHandle(new String(response.getBody(), UTF_8));
        answer(channel, response.getEnvelope().getDeliveryTag(), handled);
      }
    }
  }

  private static void answer(Channel channel, long tag, boolean handled) throws IOException {
    if (handled) {
      channel.basicAck(tag, false);
    } else {
      channel.basicReject(tag, false);
    }
  }

  private static AutoCloseable inContainer(
      ConnectionFactory plain,
      String queue,
      String style,
      Map<String, Object> arguments,
      Handler handler) {
    CachingConnectionFactory factory = new CachingConnectionFactory(plain);
    plain.setAutomaticRecoveryEnabled(false);
    AbstractMessageListenerContainer container =
        style.startsWith("springDirect")
            ? new DirectMessageListenerContainer(factory)
            : new SimpleMessageListenerContainer(factory);
    container.setQueueNames(queue);
    container.setConsumerArguments(arguments);
    container.setDefaultRequeueRejected(false);
    container.setShutdownTimeout(3_600_000);
    container.setErrorHandler(alreadyNoted -> {});
    container.setMessageListener(message -> handler.handle(new String(message.getBody(), UTF_8)));
    container.afterPropertiesSet();
    container.start();
    return () -> {
      container.stop();
      container.destroy();
      factory.destroy();
    };
  }
}
