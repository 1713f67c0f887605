package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.UnusedConnections;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import javax.naming.ldap.Control;
import org.jspecify.annotations.Nullable;

/** One search, comparison, change or extended operation, up to its first batch of replies. */
final class Request extends LdapCall {
  private static final int BUSY = 51;
  private static final int UNAVAILABLE = 52;
  private static final String START_TLS = "1.3.6.1.4.1.1466.20037";
  private static final String END_TRANSACTION = "1.3.6.1.1.21.3";
  private static final String CANCEL = "1.3.6.1.1.8";

  private final Object connection;
  private final @Nullable Object controls;
  private final boolean startsTls;

  private Request(
      Site site, Object connection, @Nullable Object controls, @Nullable Object extension) {
    super(site, Connections.route(site, connection), admission(controls, extension));
    this.connection = connection;
    this.controls = controls;
    startsTls = START_TLS.equals(extension);
  }

  static InstanceAdapter adapter(Site site) throws ReflectiveOperationException {
    PrivateField<Object> connectionOf = new PrivateField<>(site.type(), "conn");
    int controlsAt = site.methodType().parameterList().indexOf(Control[].class);
    boolean isExtended = site.name().equals("extendedOp");
    return (client, arguments) -> {
      Object connection = connectionOf.require(client);
      Object controls = arguments[controlsAt];
      UnusedConnections.used(connection);
      if (Controls.WAITING.areAmong(controls)) {
        return new Returning(Enumerations::waitsByDesign);
      }
      // A context whose connection ended earlier fails by itself, however well the server is now.
      if (!Connections.isOpen(connection) || WholeChange.includes(site.name())) {
        return null;
      }
      return new Request(site, connection, controls, isExtended ? arguments[0] : null)
          .enter(client, arguments);
    };
  }

  private static Admission admission(@Nullable Object controls, @Nullable Object extension) {
    if (END_TRANSACTION.equals(extension) || CANCEL.equals(extension)) {
      return Admission.EXEMPT;
    }
    return Controls.TRANSACTION.areAmong(controls) || SpringTransactions.isUnderWayHere()
        ? Admission.UNDER_WAY
        : Admission.ORDINARY;
  }

  private static boolean isTurnedAway(@Nullable Object result) {
    Object status = Fields.read(result, "status");
    return status instanceof Integer && ((int) status == BUSY || (int) status == UNAVAILABLE);
  }

  /** StartTLS is a part of connecting, so its success says nothing about requests. */
  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    Verdict verdict = isTurnedAway(result) ? Verdict.FAILURE : super.judge(rule, result, thrown);
    return verdict == Verdict.HEALTHY && startsTls ? Verdict.IGNORED : verdict;
  }

  @Override
  public String describe(@Nullable Object result, @Nullable Throwable thrown) {
    return thrown == null
        ? "LDAP result " + Fields.read(result, "status")
        : super.describe(result, thrown);
  }

  /** A paged search moves a position on the server, so a second request could miss a page. */
  @Override
  public Repeatable repeatable(CallView call) {
    if (startsTls
        || admission() != Admission.ORDINARY
        || Controls.PAGED.areAmong(controls)
        || !Connections.isOpen(connection)) {
      return Repeatable.NEVER;
    }
    boolean onlyReads = woven.name().equals("search") || woven.name().equals("compare");
    return Repeatable.safeIf(onlyReads || isTurnedAway(call.result()));
  }

  /** After an unanswered StartTLS, nobody knows whether the server expects TLS or plain text. */
  @Override
  protected @Nullable Abort ownAbort() {
    return startsTls ? () -> Connections.closeSocket(connection) : super.ownAbort();
  }
}
