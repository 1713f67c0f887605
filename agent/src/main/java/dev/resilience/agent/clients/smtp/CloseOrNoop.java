package dev.resilience.agent.clients.smtp;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.UnusedConnections;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Site;

/**
 * A {@code close}, which sends QUIT, or an {@code isConnected}, which sends NOOP. Both are only
 * timed.
 */
final class CloseOrNoop extends SmtpCall {
  private final boolean closes;

  private CloseOrNoop(Transports transports, Object transport, boolean closes) {
    super(transports, transport, transports.route(transport), Admission.EXEMPT);
    this.closes = closes;
  }

  static InstanceAdapter adapter(Site site) throws ReflectiveOperationException {
    Transports transports = new Transports(site);
    boolean closes = site.name().equals("close");
    return (transport, arguments) -> {
      Transports.State state = Transports.stateOf(transport);
      if (closes && CallStack.current().enclosing(Sending.class) == null) {
        state.wasStoppedInSend = false;
      }
      // Old versions would fail to send QUIT, and that exception would replace the timeout.
      transports.disconnectIfStopped(transport, state);
      if (!transports.hasSocket(transport)) {
        return null;
      }
      if (closes) {
        UnusedConnections.closed(transport);
      }
      CloseOrNoop call = new CloseOrNoop(transports, transport, closes);
      return closes ? call.enterAsClose(transport) : call.enter(transport, arguments);
    };
  }

  /** A NOOP that is stopped answers that the transport is not connected, which is then true. */
  @Override
  public WhenStopped whenStopped() {
    return closes ? WhenStopped.KEEP_RESULT : WhenStopped.KEEP_OUTCOME;
  }
}
