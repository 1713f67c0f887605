package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;

/** The handshake after a StartTLS that the server has accepted, or the end of that TLS session. */
final class TlsStep extends LdapCall {
  private final Object connection;

  private TlsStep(Site site, Object connection) {
    super(site, Connections.route(site, connection), Admission.EXEMPT);
    this.connection = connection;
  }

  static InstanceAdapter adapter(Site site) throws ReflectiveOperationException {
    PrivateField<Object> connectionOf = new PrivateField<>(site.type(), "ldapConnection");
    boolean closes = site.name().equals("close");
    return (response, arguments) -> {
      Object connection = connectionOf.get(response);
      if (connection == null) {
        return null;
      }
      TlsStep step = new TlsStep(site, connection);
      return closes ? step.enterAsClose(response) : step.enterAsContinuation(response);
    };
  }

  @Override
  protected Abort ownAbort() {
    return () -> Connections.closeSocket(connection);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return IoFailures.timeout(message, cause);
  }
}
