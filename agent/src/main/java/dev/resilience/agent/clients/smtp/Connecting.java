package dev.resilience.agent.clients.smtp;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.UnusedConnections;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.ConnectStoppedException;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Opens a connection, reads the greeting, starts TLS and logs in. */
final class Connecting extends SmtpCall {
  private final boolean logsIn;
  private boolean successCounts;

  private Connecting(Transports transports, Object transport, Route route, boolean logsIn) {
    super(transports, transport, route, Admission.CONNECT);
    this.logsIn = logsIn;
  }

  /** The method's arguments are a host, a port, a user and a password. */
  static InstanceAdapter adapter(Site site) throws ReflectiveOperationException {
    Transports transports = new Transports(site);
    return (transport, arguments) -> {
      boolean hasCredentials = arguments[2] != null && arguments[3] != null;
      if (!hasCredentials && Boolean.parseBoolean(transports.property(transport, "auth"))) {
        return null; // The library sends nothing, and asks the application for a password.
      }
      Route route = transports.route(transport, arguments[0], arguments[1]);
      Connecting call = new Connecting(transports, transport, route, hasCredentials);
      call.begin();
      return call.enter(transport, arguments);
    };
  }

  private void begin() {
    transports.disconnectIfStopped(transport, state);
    state.wasStopped = false;
    state.wasStoppedInSend = false;
    state.hasGivenSocket = transports.hasSocket(transport);
    state.usedAt = environment.now();
    successCounts = UnusedConnections.opened(route, transport);
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    // Old versions return false after an I/O error in the login, which leaves 0 as the last reply.
    if (Boolean.FALSE.equals(result) && (hasLostServer() || transports.lastReply(transport) == 0)) {
      return Verdict.FAILURE;
    }
    return Boolean.TRUE.equals(result) && !successCounts
        ? Verdict.IGNORED
        : super.judge(rule, result, thrown);
  }

  /** A login that is refused, even for the time being, may concern just that one account. */
  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    if (Injected.marks(thrown) || Causes.include(thrown, IOException.class)) {
      return true;
    }
    return hasLostServer()
        || (transports.lastReply(transport) >= 400
            && !Causes.isA(thrown, "AuthenticationFailedException"));
  }

  private boolean hasLostServer() {
    int reply = transports.lastReply(transport);
    return reply == NO_REPLY || reply == SHUTTING_DOWN;
  }

  /** Old versions swallow an I/O error during the login, and report a wrong password. */
  @Override
  public WhenStopped whenStopped() {
    return WhenStopped.TIME_OUT;
  }

  /** A login that got no answer may have counted towards locking the account. */
  @Override
  public Repeatable repeatable(CallView call) {
    if (state.hasGivenSocket) {
      return Repeatable.NEVER;
    }
    Throwable thrown = call.thrown();
    boolean neverConnected =
        Causes.include(thrown, ConnectStoppedException.class)
            || (thrown != null && Causes.of(thrown).stream().anyMatch(IoFailures::neverConnected));
    return Repeatable.safeIf(
        !logsIn || neverConnected || transports.lastReply(transport) == SHUTTING_DOWN);
  }

  @Override
  protected void beforeRetry() {
    transports.disconnect(transport);
    state.wasStopped = false;
  }
}
