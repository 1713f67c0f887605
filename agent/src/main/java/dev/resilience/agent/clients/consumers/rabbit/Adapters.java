package dev.resilience.agent.clients.consumers.rabbit;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Consumer;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.clients.consumers.Broker;
import dev.resilience.agent.clients.consumers.PollingLoop;
import dev.resilience.agent.clients.consumers.WithFirstArgument;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Follows what each channel consumes, and stands between its deliveries and their consumer. */
public final class Adapters implements Adapter.Factory {
  private static final String SPRING_QUEUE =
      "org.springframework.amqp.rabbit.listener.BlockingQueueConsumer$";
  private static final int MAX_QUEUES = 1000;

  private final WeakIdentityMap<Channel, ConsumingChannel> channels = new WeakIdentityMap<>();
  private final Map<String, Map<?, ?>> queueArguments = new ConcurrentHashMap<>();
  private final SpringQueue springQueue = new SpringQueue();

  @Override
  public Adapter create(Site site) {
    try {
      return adapterFor(site, site.rulebook.environment);
    } catch (ReflectiveOperationException unknownVersion) {
      return TypedAdapters.leaveAlone(site, "a RabbitMQ consumer", unknownVersion.toString());
    }
  }

  private InstanceAdapter adapterFor(Site site, Environment environment)
      throws ReflectiveOperationException {
    switch (site.name()) {
      case "handleDelivery":
        PrivateField<Channel> channelOf = new PrivateField<>(site.type(), "channel");
        return (dispatcher, arguments) ->
            deliver(environment, channelOf.require(dispatcher), arguments);
      case "receiveAndExecute":
        return springQueue.roundAdapter(site);
      case "handle":
        return springQueue.takeAdapter();
      default:
        return (channel, arguments) -> onChannel(site, (Channel) channel, arguments);
    }
  }

  private @Nullable ResilienceCall onChannel(
      Site site, Channel channel, @Nullable Object[] arguments) {
    Environment environment = site.rulebook.environment;
    switch (site.name()) {
      case "basicGet":
        return PollingLoop.poll(environment, Broker.RABBIT_MQ, channel, 0);
      case "queueDeclare":
        Map<?, ?> declared = Subscription.relevant(arguments[4]);
        if (!declared.isEmpty() && queueArguments.size() < MAX_QUEUES) {
          queueArguments.put(String.valueOf(arguments[0]), declared);
        }
        return null;
      case "txSelect":
        stateOf(environment, channel).transactional = true;
        return null;
      case "basicCancel":
        stateOf(environment, channel).cancel(String.valueOf(arguments[0]));
        return null;
      default:
        Subscription subscription =
            new Subscription(
                Boolean.FALSE.equals(arguments[1]),
                queueArguments.getOrDefault(String.valueOf(arguments[0]), Collections.emptyMap()),
                Subscription.relevant(arguments[5]));
        return stateOf(environment, channel).subscribe(subscription);
    }
  }

  private ConsumingChannel stateOf(Environment environment, Channel channel) {
    ConsumingChannel state = channels.get(channel);
    return state != null ? state : channels.putIfAbsent(channel, new ConsumingChannel(environment));
  }

  /** Runs on the connection's own thread, which only queues the delivery for another. */
  private @Nullable ResilienceCall deliver(
      Environment environment, Channel channel, @Nullable Object[] arguments) {
    Consumer consumer = (Consumer) Objects.requireNonNull(arguments[0]);
    Delivery delivery = new Delivery(channel, stateOf(environment, channel), arguments);
    if (consumer.getClass().getName().startsWith(SPRING_QUEUE)) {
      springQueue.arrived(Objects.requireNonNull(arguments[2]), delivery);
      return null;
    }
    return new WithFirstArgument(arguments, new WaitingConsumer(channel, consumer, delivery));
  }
}
