package dev.resilience.agent.clients.jms;

import dev.resilience.agent.protocols.messaging.BrokerCall;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Stoppable.StoppedBy;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.Kinds;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Describes the connects and sends of ActiveMQ Artemis. */
final class ArtemisCalls extends ProviderCalls {
  ArtemisCalls(Site site) throws ReflectiveOperationException {
    super(site);
  }

  @Override
  @Nullable JmsCall describe(Object receiver, @Nullable Object[] arguments) {
    switch (site.name()) {
      case "doSendx":
        return send(receiver, arguments);
      case "createProducer":
      case "createQueue":
      case "createTopic":
        return lookUp(receiver, arguments[0]);
      case "createSessionInternal":
        return createSession(receiver);
      default:
        return connect(receiver);
    }
  }

  /** An interrupt ends each wait of a connect, and the client then closes the new connection. */
  private JmsCall connect(Object factory) {
    Route route = routeOf(Fields.read(factory, "serverLocator"), null);
    return new JmsCall(this, route, Admission.CONNECT, StoppedBy.INTERRUPT, Repeatable.SAFE);
  }

  /** The thread holds the connection's monitor, so it must not wait for the circuit or a retry. */
  private @Nullable JmsCall createSession(Object connection) {
    Route route = routeVia(connection, null);
    if (route.isEmpty() || isDead(connection)) {
      return null;
    }
    boolean wouldWait =
        route.guard != null
            && PatientCaller.waitLimitNanos(route.guard.rule(), PatientCaller.current() != null)
                > 0;
    Admission admission = wouldWait ? Admission.INSIDE_LOCK : Admission.BORROW;
    return new JmsCall(this, route, admission, StoppedBy.NOTHING, Repeatable.NEVER);
  }

  /** A template asks the broker for the destination each time, and would hang before its send. */
  private @Nullable JmsCall lookUp(Object session, @Nullable Object destination) {
    if (isInTransaction(session)
        || Boolean.TRUE.equals(Fields.get(Fields.read(session, "session"), "isClosed"))) {
      return null;
    }
    Route route = routeVia(Fields.read(session, "connection"), destination);
    return new JmsCall(this, route, Admission.BORROW, StoppedBy.NOTHING, Repeatable.SAFE);
  }

  /** A connection that has failed for good has closed the session with which it logged in. */
  private static boolean isDead(Object connection) {
    return Boolean.TRUE.equals(Fields.get(Fields.read(connection, "initialSession"), "isClosed"));
  }

  private static boolean isInTransaction(@Nullable Object session) {
    return Boolean.TRUE.equals(Fields.read(session, "transacted"))
        || Boolean.TRUE.equals(Fields.read(session, "xa"));
  }

  private Route routeVia(@Nullable Object connection, @Nullable Object destination) {
    Object name = destination instanceof String ? destination : Fields.get(destination, "getName");
    return routeOf(Fields.follow(connection, "sessionFactory", "serverLocator"), name);
  }

  private @Nullable JmsCall send(Object producer, @Nullable Object[] arguments) {
    Object core = Objects.requireNonNull(Fields.read(producer, "clientProducer"));
    if (Fields.is(core, "isClosed")) {
      return null; // It fails long after the broker is well, and must not keep the circuit open.
    }
    Object destination =
        arguments[0] != null ? arguments[0] : Fields.read(producer, "defaultDestination");
    Route route = routeVia(Fields.read(producer, "connection"), destination);
    if (route.isEmpty()) {
      return null;
    }
    boolean isDurable = Objects.equals(arguments[2], PERSISTENT);
    boolean waitsForBroker =
        arguments[arguments.length - 1] == null
            && Fields.is(core, isDurable ? "isBlockOnDurableSend" : "isBlockOnNonDurableSend");
    boolean readsStream = Fields.follow(arguments[1], "message", "bodyInputStream") != null;
    return new JmsCall(
        this,
        route,
        BrokerCall.ofSend(isInTransaction(Fields.read(producer, "session")), !waitsForBroker),
        StoppedBy.NOTHING,
        readsStream ? Repeatable.NEVER : Repeatable.IF_DECLARED);
  }

  /** Each connection factory has one server locator. */
  @Override
  String addressesIn(Object locator) {
    StringBuilder listed = new StringBuilder();
    Object[] connectors = (Object[]) Fields.get(locator, "getStaticTransportConfigurations");
    for (Object connector : connectors == null ? new Object[0] : connectors) {
      Map<?, ?> settings = (Map<?, ?>) Fields.get(connector, "getParams");
      if (settings != null
          && !String.valueOf(Fields.get(connector, "getFactoryClassName")).contains("InVM")) {
        String host = Objects.toString(settings.get("host"), "localhost");
        listed
            .append(host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
            .append(':')
            .append(Objects.toString(settings.get("port"), String.valueOf(Kinds.JMS.defaultPort)))
            .append(',');
      }
    }
    return listed.toString();
  }
}
