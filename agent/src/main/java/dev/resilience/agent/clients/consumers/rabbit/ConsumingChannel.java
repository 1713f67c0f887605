package dev.resilience.agent.clients.consumers.rabbit;

import com.rabbitmq.client.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Envelope;
import dev.resilience.agent.clients.consumers.ConsumerPause;
import dev.resilience.agent.clients.consumers.RabbitChannels;
import dev.resilience.agent.runtime.Environment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What is known of one channel's consumers. The client gives them one delivery at a time. */
final class ConsumingChannel {
  /** The broker can cancel a consumer unnoticed, so the list is bounded. */
  private static final int MAX_SUBSCRIPTIONS = 10_000;

  final ConsumerPause pause;
  volatile boolean transactional;
  volatile @Nullable Subscription subscribing;
  volatile long lastTag;

  /** The deliveries up to this tag go back together, so that they return in their order. */
  volatile long requeueUpToTag;

  private final Map<String, Subscription> subscriptions = new ConcurrentHashMap<>();

  ConsumingChannel(Environment environment) {
    pause = new ConsumerPause(environment, RabbitChannels.BASIC_GET.consumerKind());
  }

  /** The tag is null if the broker refused. */
  void subscribed(@Nullable String tag, Subscription subscription) {
    if (subscriptions.size() >= MAX_SUBSCRIPTIONS) {
      subscriptions.clear();
    }
    if (tag != null) {
      subscriptions.put(tag, subscription);
    }
    subscribing = null;
  }

  /** The entry stays, for deliveries that are already on their way. */
  void cancel(String tag) {
    subscriptionOf(tag).cancelled = true;
  }

  /** Of a consumer that began before the agent was attached, no message may be handed back. */
  private Subscription subscriptionOf(String tag) {
    Subscription pending = subscribing; // It is read first, since it is cleared last.
    Subscription known = subscriptions.get(tag);
    if (known != null) {
      return known;
    }
    if (pending != null) {
      return pending;
    }
    Subscription unknown = new Subscription(false, RabbitChannels.DEFAULT_TIMEOUT_NANOS);
    subscriptions.put(tag, unknown);
    return unknown;
  }

  Delivery arrived(
      Channel channel,
      String tag,
      Envelope envelope,
      @Nullable Object properties,
      byte @Nullable [] body) {
    lastTag = envelope.getDeliveryTag();
    Map<String, Object> headers =
        properties == null ? null : ((BasicProperties) properties).getHeaders();
    boolean isOfStream = headers != null && headers.containsKey("x-stream-offset");
    return new Delivery(
        channel, this, subscriptionOf(tag), envelope.getDeliveryTag(), body, isOfStream);
  }
}
