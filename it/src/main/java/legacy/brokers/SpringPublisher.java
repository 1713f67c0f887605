package legacy.brokers;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

/** Publishes with Spring's correlated confirms, through a cache that has only one channel. */
public final class SpringPublisher {
  private static final Map<String, RabbitTemplate> NAMED = new ConcurrentHashMap<>();

  private SpringPublisher() {}

  public static void open(String name, int port) {
    CachingConnectionFactory factory = new CachingConnectionFactory("127.0.0.1", port);
    factory.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.CORRELATED);
    factory.setChannelCacheSize(1);
    factory.setChannelCheckoutTimeout(10_000);
    NAMED.put(name, new RabbitTemplate(factory));
  }

  public static void publish(String name, String id) {
    Objects.requireNonNull(NAMED.get(name)).convertAndSend("", "ids", id, new CorrelationData());
  }
}
