package dev.resilience.agent.clients.amqp.typed;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.impl.AMQConnection;
import com.rabbitmq.client.impl.ChannelN;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.messaging.BrokerAddress;
import dev.resilience.agent.protocols.messaging.BrokerCall;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the adapter of each woven method of RabbitMQ's client. */
public final class Adapters implements Adapter.Factory {
  private final BrokerNames brokers = new BrokerNames();
  private final WeakIdentityMap<Object, PublishingChannel> channels = new WeakIdentityMap<>();

  @Override
  public Adapter create(Site site) {
    return site.name().equals("basicPublish") && BrokerCall.hasLongerOverload(site)
        ? Adapter.NONE
        : adapterOf(site);
  }

  private InstanceAdapter adapterOf(Site site) {
    Environment environment = site.rulebook.environment;
    switch (site.name()) {
      case "getAddresses":
        return (resolver, arguments) ->
            OnExit.withResult(environment, found -> brokers.resolved(resolver, (List<?>) found));
      case "create":
        return (factory, arguments) -> openSocket(site, factory, arguments);
      case "start":
        return (connection, arguments) ->
            new Connecting.Handshake(site, routeOf(site, connection), (AMQConnection) connection)
                .enter(connection, arguments);
      case "createChannel":
        return (connection, arguments) ->
            ((AMQConnection) connection).isOpen()
                ? new Connecting.ChannelOpening(site, routeOf(site, connection))
                    .enter(connection, arguments)
                : null;
      case "open":
        return (channel, arguments) -> Connecting.ChannelOpening.opens((ChannelN) channel);
      case "beginAutomaticRecovery":
        return (connection, arguments) -> Calls.get().marked(environment, new Recovery());
      case "basicPublish":
        return (channel, arguments) ->
            Publish.enter(site, (ChannelN) channel, stateOf(site, channel), arguments);
      case "txSelect":
      case "txCommit":
      case "txRollback":
        return (channel, arguments) -> {
          stateOf(site, channel).isTransactional = true;
          return null;
        };
      default:
        return (channel, arguments) -> ofConfirms(site, (ChannelN) channel, arguments);
    }
  }

  private @Nullable ResilienceCall ofConfirms(
      Site site, ChannelN channel, @Nullable Object[] arguments) {
    PublishingChannel state = channels.get(channel);
    if (state == null) {
      return null;
    }
    switch (site.name()) {
      case "handleAckNack":
        state.confirmed(
            (Long) Objects.requireNonNull(arguments[0]),
            Boolean.TRUE.equals(arguments[1]),
            site.rulebook.environment.now());
        return null;
      case "finishProcessShutdownSignal":
        state.closed(channel.getCloseReason());
        return null;
      default:
        return ConfirmWait.enter(site, channel, state, arguments);
    }
  }

  private ResilienceCall openSocket(Site site, Object factory, @Nullable Object[] arguments) {
    BrokerAddress broker = brokers.at((Address) Objects.requireNonNull(arguments[0]), factory);
    return new OnExit(
        Connecting.socketOpening(site, connectingTo(broker, site)).enter(factory, arguments),
        (frameHandler, thrown) -> brokers.connected(frameHandler, broker));
  }

  private Route routeOf(Site site, Object connection) {
    return connectingTo(brokers.of((AMQConnection) connection, site).address, site);
  }

  private static Route connectingTo(BrokerAddress broker, Site site) {
    return CallStack.current().enclosing(Recovery.class) != null
        ? Route.NONE
        : broker.route(site.rulebook.current(), BrokerAddress.NO_DESTINATION);
  }

  private PublishingChannel stateOf(Site site, Object channel) {
    PublishingChannel known = channels.get(channel);
    return known != null
        ? known
        : channels.putIfAbsent(
            channel, new PublishingChannel(brokers.of(((ChannelN) channel).getConnection(), site)));
  }

  /**
   * Marks the client's own recovery, whose connects no rule touches. It does not try again to open
   * a channel, so one rejection could leave a consumer without its channel for good.
   */
  private static final class Recovery extends Stoppable {
    @Override
    public StoppedBy stoppedBy() {
      return StoppedBy.NOTHING;
    }

    @Override
    public Throwable timeout(String message, @Nullable Throwable cause) {
      return IoFailures.timeout(message, cause);
    }
  }
}
