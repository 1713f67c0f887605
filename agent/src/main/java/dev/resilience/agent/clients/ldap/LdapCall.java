package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.ServerCall;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import javax.naming.CommunicationException;
import javax.naming.InterruptedNamingException;
import javax.naming.NamingException;
import javax.naming.ServiceUnavailableException;
import org.jspecify.annotations.Nullable;

/**
 * One exchange with a directory. The caller writes its request and waits on a queue, which the
 * connection's own thread fills by message id. A stop therefore interrupts that wait and abandons
 * the request, and the connection's other users notice nothing.
 */
class LdapCall extends ServerCall implements RemoteCall {
  /** The connection that the thread is writing to. The watchdog reads it. */
  volatile @Nullable Object writingTo;

  /** Whether a wait for a reply has failed. Many JDKs throw a plain NamingException for that. */
  boolean wasLeftUnanswered;

  private volatile long repliedAt = Long.MIN_VALUE;

  LdapCall(Site site, Route route, Admission admission) {
    super(site, route, admission);
  }

  void gotReply(Object connection) {
    repliedAt = environment.now();
  }

  final boolean hasGotReply() {
    return repliedAt != Long.MIN_VALUE;
  }

  /** A search whose entries keep coming does not hang. */
  @Override
  public final long movedAt() {
    return repliedAt;
  }

  @Override
  protected final void beforeRetry() {
    wasLeftUnanswered = false;
    repliedAt = Long.MIN_VALUE;
  }

  /**
   * A writer may wait for a lock that no interrupt frees, as when the connection's thread hangs in
   * a TLS handshake. A connection that takes no request is of no use to others either.
   */
  @Override
  protected @Nullable Abort ownAbort() {
    Object connection = writingTo;
    return connection == null ? null : () -> Connections.closeSocket(connection);
  }

  /** Causes are left out, since SASL reports a wrong password with an I/O error as the cause. */
  @Override
  protected final boolean isFailure(Rule rule, Throwable thrown) {
    return wasLeftUnanswered
        || Injected.marks(thrown)
        || thrown instanceof IOException
        || thrown instanceof CommunicationException
        || thrown instanceof ServiceUnavailableException;
  }

  @Override
  protected final boolean isCancellation(Throwable thrown) {
    return thrown instanceof InterruptedNamingException || super.isCancellation(thrown);
  }

  @Override
  public final Throwable rejection(String message) {
    return IoFailures.withCause(new CommunicationException(message), IoFailures.rejection(message));
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return timedOut(message);
  }

  /** The provider's own exception is left out, since it tells of an interrupt by the caller. */
  static NamingException timedOut(String message) {
    return IoFailures.withCause(
        new CommunicationException(message), IoFailures.timeout(message, null));
  }

  @Override
  public final boolean mayThrow(Class<? extends Throwable> checked) {
    return NamingException.class.isAssignableFrom(checked);
  }
}
