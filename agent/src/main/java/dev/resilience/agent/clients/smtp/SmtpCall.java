package dev.resilience.agent.clients.smtp;

import dev.resilience.agent.clients.ServerCall;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/**
 * One use of a transport. SMTP matches replies to commands by their order alone, so a stop closes
 * the socket, and no later command can read the late reply.
 */
abstract class SmtpCall extends ServerCall implements SocketObserver {
  /** The library's code for a reply that never came, since the server closed the connection. */
  static final int NO_REPLY = -1;

  static final int SHUTTING_DOWN = 421;

  final Transports transports;
  final Object transport;
  final Transports.State state;

  SmtpCall(Transports transports, Object transport, Route route, Admission admission) {
    super(transports.site, route, admission);
    this.transports = transports;
    this.transport = transport;
    state = Transports.stateOf(transport);
  }

  @Override
  public void wasStoppedOn(@Nullable Object peer) {
    state.wasStopped = true;
  }

  @Override
  public final StoppedBy stoppedBy() {
    return StoppedBy.SOCKET;
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return false;
  }

  @Override
  public final Throwable rejection(String message) {
    return transports.messagingException(message, IoFailures.rejection(message));
  }

  @Override
  public final Throwable timeout(String message, @Nullable Throwable cause) {
    return transports.messagingException(message, IoFailures.timeout(message, cause));
  }

  @Override
  public final boolean mayThrow(Class<? extends Throwable> checked) {
    return transports.isMessagingException(checked);
  }
}
