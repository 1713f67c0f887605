package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.UnusedConnections;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.Kinds;
import org.jspecify.annotations.Nullable;

/** A context gets a new or a pooled connection and binds, or binds again on the one that it has. */
final class Connecting extends LdapCall {
  private final Object context;
  private boolean successCounts;

  private Connecting(Site site, Route route, Object context) {
    super(site, route, Admission.CONNECT);
    this.context = context;
  }

  static InstanceAdapter adapter(Site site) throws ReflectiveOperationException {
    PrivateField<String> host = new PrivateField<>(site.type(), "hostname");
    PrivateField<Integer> port = new PrivateField<>(site.type(), "port_number");
    return (context, arguments) -> {
      Route route = route(site, Kinds.LDAP, host.require(context), port.require(context));
      return new Connecting(site, route, context).enter(context, arguments);
    };
  }

  /**
   * The provider forgets that a context's credentials have changed even if the new bind fails.
   * After a rejection or a timeout, the context's next operation would then run as its previous
   * user.
   */
  static InstanceAdapter bindingAgain(Site site) throws ReflectiveOperationException {
    PrivateField<Boolean> isBoundAsAsked = new PrivateField<>(site.type(), "sharable");
    PrivateField<Object> client = new PrivateField<>(site.type(), "clnt");
    return (context, arguments) ->
        isBoundAsAsked.require(context) && client.get(context) != null
            ? null
            : new OnExit(
                null,
                (result, thrown) -> {
                  if (isOurs(thrown)) {
                    isBoundAsAsked.set(context, false);
                  }
                });
  }

  /** Taking a connection from the pool, or opening one with no bind, gets no reply. */
  @Override
  void gotReply(Object connection) {
    if (!hasGotReply()) {
      UnusedConnections.closed(connection); // A new bind ends the use of the last one.
      successCounts = UnusedConnections.opened(route, connection);
    }
    super.gotReply(connection);
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    Verdict verdict = super.judge(rule, result, thrown);
    return verdict == Verdict.HEALTHY && !successCounts ? Verdict.IGNORED : verdict;
  }

  /**
   * The context has no connection if none was made or the server turned the bind down. A bind that
   * got no answer is not repeated, since each may count towards locking the account.
   */
  @Override
  public Repeatable repeatable(CallView call) {
    return Fields.read(context, "clnt") == null ? Repeatable.SAFE : Repeatable.NEVER;
  }
}
