package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.ServerCall;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.UnusedConnections;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Closing;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.kind.Kinds;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Objects;
import javax.naming.ldap.Control;

/** Follows a call's use of the provider's connection, and cleans up there after a stop. */
final class Connections {
  /**
   * The connections on which a call was stopped or a bind has thrown. Their users keep them, but
   * the pool does not get them back: the path to the server may be dead, or the bind may never have
   * succeeded.
   */
  private static final WeakIdentityMap<Object, Boolean> RETIRED = new WeakIdentityMap<>();

  private Connections() {}

  static Route route(Site site, Object connection) {
    String host = (String) Objects.requireNonNull(Fields.read(connection, "host"));
    int port = (Integer) Objects.requireNonNull(Fields.read(connection, "port"));
    return ServerCall.route(site, Kinds.LDAP, host, port);
  }

  static boolean isOpen(Object connection) {
    return Boolean.TRUE.equals(Fields.read(connection, "useable"));
  }

  static void closeSocket(Object connection) {
    Closing.closeQuietly(Fields.read(connection, "sock"));
  }

  static InstanceAdapter writing(Site site) {
    return (connection, arguments) -> {
      LdapCall call = CallStack.current().enclosing(LdapCall.class);
      if (call == null) {
        return null;
      }
      // In this order: the watchdog either sees the connection, or has marked the call by now.
      call.writingTo = connection;
      if (call.isOutOfTime()) {
        call.writingTo = null;
        RETIRED.putIfAbsent(connection, true);
        return Skipped.throwing(
            IoFailures.timeout("resilience: stopped the call before its request was sent", null));
      }
      return new OnExit(null, (request, thrown) -> call.writingTo = null);
    };
  }

  static InstanceAdapter waiting(Site site) throws ReflectiveOperationException {
    MethodType parameters =
        MethodType.methodType(void.class, site.methodType().parameterType(0), Control[].class);
    MethodHandle abandon = Access.lookup().findVirtual(site.type(), "abandonRequest", parameters);
    return (connection, arguments) -> {
      LdapCall call = CallStack.current().enclosing(LdapCall.class);
      if (call == null) {
        return null;
      }
      return new OnExit(
          null,
          (reply, thrown) -> {
            if (thrown == null) {
              call.gotReply(connection);
              return;
            }
            call.wasLeftUnanswered = true;
            if (call.isOutOfTime()) {
              RETIRED.putIfAbsent(connection, true);
              try {
                abandon.invoke(connection, arguments[0], (Control[]) null);
              } catch (Throwable fault) {
                site.rulebook.environment.events.fault(site, fault);
              }
            }
          });
    };
  }

  /**
   * The pool takes back a connection whose bind has thrown, and lends it as if it were bound. If
   * the server has reset it at once, the pool misses its end too, and lends it for ever.
   */
  static InstanceAdapter binding(Site site) throws ReflectiveOperationException {
    PrivateField<Object> connectionOf = new PrivateField<>(site.type(), "conn");
    return (client, arguments) -> {
      Object connection = connectionOf.require(client);
      return new OnExit(
          null,
          (result, thrown) -> {
            if (thrown != null && isUnderEnforcedRule(site, connection)) {
              RETIRED.putIfAbsent(connection, true);
            }
          });
    };
  }

  private static boolean isUnderEnforcedRule(Site site, Object connection) {
    return site.rulebook.current().stopsMethods || route(site, connection).guard != null;
  }

  /** Has a retired connection closed for good when its last context closes. */
  static InstanceAdapter closing(Site site) throws ReflectiveOperationException {
    PrivateField<Object> connection = new PrivateField<>(site.type(), "conn");
    return (client, arguments) -> {
      UnusedConnections.closed(connection.require(client));
      if (RETIRED.isEmpty() || RETIRED.get(connection.require(client)) == null) {
        return null;
      }
      ResilienceCall hardClose = new OnExit(null, (result, thrown) -> RETIRED.expunge());
      hardClose.replacements = new Object[] {arguments[0], true};
      return hardClose;
    };
  }
}
