package dev.resilience.agent.clients.jms;

import dev.resilience.agent.protocols.messaging.BrokerAddress;
import dev.resilience.agent.protocols.messaging.BrokerCall;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Stoppable.StoppedBy;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.Kinds;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Describes the connects and sends of ActiveMQ Classic. */
final class ClassicCalls extends ProviderCalls {
  private ClassicCalls(Site site) throws ReflectiveOperationException {
    super(site);
  }

  static Adapter adapterOf(Site site) throws ReflectiveOperationException {
    return site.name().equals("send") && BrokerCall.hasLongerOverload(site)
        ? Adapter.NONE
        : new ClassicCalls(site);
  }

  @Override
  @Nullable JmsCall describe(Object receiver, @Nullable Object[] arguments) {
    switch (site.name()) {
      case "send":
        return send(receiver, arguments);
      case "createActiveMQConnection":
        return openSocket(receiver);
      case "ensureConnectionInfoSent":
        // The first use of a connection logs in, and every later one finds that done.
        return isLoggedIn(receiver) ? null : createSession(receiver);
      case "createSession":
        return createSession(receiver);
      default:
        return createProducer(receiver, arguments[0]);
    }
  }

  /** The method returns before the broker has said a word, so its success proves nothing. */
  private JmsCall openSocket(Object factory) {
    String url = String.valueOf(Fields.read(factory, "brokerURL"));
    BrokerAddress broker = BrokerAddress.listedIn(Kinds.JMS, url.startsWith("vm:") ? "" : url);
    Route route = broker.route(site.rulebook.current(), BrokerAddress.NO_DESTINATION);
    return new JmsCall(this, route, Admission.BORROW, StoppedBy.SOCKET, Repeatable.SAFE);
  }

  private @Nullable JmsCall createSession(Object connection) {
    Admission admission = isLoggedIn(connection) ? Admission.BORROW : Admission.CONNECT;
    return isDead(connection)
        ? null
        : new JmsCall(
            this, routeOf(connection, null), admission, StoppedBy.NOTHING, Repeatable.SAFE);
  }

  private static boolean isLoggedIn(Object connection) {
    return Boolean.TRUE.equals(Fields.read(connection, "isConnectionInfoSentToBroker"));
  }

  /** A template makes a producer for each message, and so would hang here, before its send. */
  private @Nullable JmsCall createProducer(Object session, @Nullable Object destination) {
    Object connection = Objects.requireNonNull(Fields.read(session, "connection"));
    if (isDead(connection) || Fields.is(session, "isTransacted")) {
      return null;
    }
    Route route = routeOf(connection, nameOf(destination));
    return new JmsCall(this, route, Admission.BORROW, StoppedBy.NOTHING, Repeatable.SAFE);
  }

  private @Nullable JmsCall send(Object producer, @Nullable Object[] arguments) {
    Object session = Objects.requireNonNull(Fields.read(producer, "session"));
    Object connection = Objects.requireNonNull(Fields.read(session, "connection"));
    if (isDead(connection) || Boolean.TRUE.equals(Fields.read(producer, "closed"))) {
      return null;
    }
    Route route = routeOf(connection, nameOf(arguments[0]));
    if (route.isEmpty()) {
      return null;
    }
    boolean waitsForBroker =
        arguments[arguments.length - 1] == null
            && (Fields.is(connection, "isAlwaysSyncSend")
                || (Integer) Objects.requireNonNull(Fields.call(producer, "getSendTimeout")) > 0
                || (Objects.equals(arguments[2], PERSISTENT)
                    && !Fields.is(connection, "isUseAsyncSend")));
    Admission admission = BrokerCall.ofSend(Fields.is(session, "isTransacted"), !waitsForBroker);
    return new JmsCall(this, route, admission, StoppedBy.NOTHING, Repeatable.IF_DECLARED);
  }

  /** Such a connection fails long after the broker is well, and must not keep the circuit open. */
  private static boolean isDead(Object connection) {
    return Fields.is(connection, "isTransportFailed") || Fields.is(connection, "isClosed");
  }

  /** Only the provider's own destinations have a physical name. */
  private static @Nullable Object nameOf(@Nullable Object destination) {
    Object name = Fields.read(destination, "physicalName");
    name = name != null ? name : Fields.get(destination, "getQueueName");
    return name != null ? name : Fields.get(destination, "getTopicName");
  }

  /** A connection has a chain of filters, which ends in a socket or in a list for failover. */
  @Override
  String addressesIn(Object connection) {
    Object transport = Fields.read(connection, "transport");
    while (Fields.read(transport, "next") != null) {
      transport = Fields.read(transport, "next");
    }
    Object list = Fields.read(transport, "uris");
    return String.valueOf(list != null ? list : Fields.read(transport, "remoteLocation"));
  }
}
