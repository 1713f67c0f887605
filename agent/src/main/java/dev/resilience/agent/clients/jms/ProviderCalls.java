package dev.resilience.agent.clients.jms;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.protocols.messaging.BrokerAddress;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.kind.Kinds;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The adapter of one method in which a provider connects or sends. */
abstract class ProviderCalls implements InstanceAdapter {
  /** This is the value of JMS's {@code DeliveryMode.PERSISTENT}. */
  static final int PERSISTENT = 2;

  private static final WeakIdentityMap<Object, BrokerAddress> BROKERS = new WeakIdentityMap<>();

  final Site site;
  final JmsExceptions exceptions;

  ProviderCalls(Site site) throws ReflectiveOperationException {
    this.site = site;
    this.exceptions = new JmsExceptions(site);
  }

  /** Describes a call of the method. Returns null for one that no guard is to see. */
  abstract @Nullable JmsCall describe(Object receiver, @Nullable Object[] arguments);

  /** Lists the broker's addresses, given the provider's object that knows them. */
  abstract String addressesIn(Object owner);

  final Route routeOf(@Nullable Object owner, @Nullable Object destinationName) {
    if (owner == null) {
      return Route.NONE;
    }
    BrokerAddress broker = BROKERS.get(owner);
    if (broker == null) {
      broker = BROKERS.putIfAbsent(owner, BrokerAddress.listedIn(Kinds.JMS, addressesIn(owner)));
    }
    return broker.route(
        site.rulebook.current(), Objects.toString(destinationName, BrokerAddress.NO_DESTINATION));
  }

  @Override
  public final @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) {
    JmsCall call = describe(receiver, arguments);
    return call == null ? null : call.enter(receiver, arguments);
  }
}
