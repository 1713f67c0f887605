package dev.resilience.agent.clients.consumers.rabbit;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.consumers.Broker;
import dev.resilience.agent.clients.consumers.ConsumerPause;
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
  private volatile @Nullable Subscription subscribing;
  volatile long lastTag;

  /** The deliveries up to this tag go back together, so that they return in their order. */
  volatile long requeueUpToTag;

  private final Map<String, Subscription> subscriptions = new ConcurrentHashMap<>();

  ConsumingChannel(Environment environment) {
    pause = new ConsumerPause(environment, Broker.RABBIT_MQ.consumerName);
  }

  /** Notes a {@code basicConsume}, whose deliveries may come before it has returned its tag. */
  ResilienceCall subscribe(Subscription subscription) {
    subscribing = subscription;
    return OnExit.withResult(pause.environment, tag -> subscribed((String) tag, subscription));
  }

  /** The tag is null if the broker refused. */
  private void subscribed(@Nullable String tag, Subscription subscription) {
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

  Subscription subscriptionOf(String tag) {
    Subscription pending = subscribing; // It is read first, since it is cleared last.
    Subscription known = subscriptions.get(tag);
    if (known != null) {
      return known;
    }
    return pending != null
        ? pending
        : subscriptions.computeIfAbsent(tag, key -> new Subscription());
  }
}
