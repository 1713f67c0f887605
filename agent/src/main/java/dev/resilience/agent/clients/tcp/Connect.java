package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.clients.blocking.SocketImpls;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One blocking connect, as a call of a {@code tcp} rule. */
final class Connect extends Operation implements MultiPart {
  private final Object socket;
  private final Connection connection;

  /** Is null unless the target had fallen silent when the connect began. */
  private final @Nullable GuardView silent;

  Connect(WovenMethod woven, Object socket, Connection connection, Route route) {
    super(woven);
    this.socket = socket;
    this.connection = connection;
    silent = SilentTargets.on(route);
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    return thrown == null && silent != null ? Verdict.IGNORED : super.judge(rule, result, thrown);
  }

  /** A probe of a silent target is judged by its first reply. */
  @Override
  public boolean continuesLater() {
    return silent != null && !silent.isCircuitClosed();
  }

  @Override
  public void pause(PausedCall call) {
    if (connection.probe == null) {
      connection.probe = new Probe(Objects.requireNonNull(silent).environment());
    }
    connection.probe.add(call);
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return thrown instanceof IOException;
  }

  /** The JDK closes a socket whose connect has failed. */
  @Override
  public Repeatable repeatable(CallView call) {
    return Repeatable.NEVER;
  }

  @Override
  public Throwable rejection(String message) {
    return IoFailures.rejection(message);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return IoFailures.timeout(message, cause);
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return IOException.class.isAssignableFrom(checked);
  }

  @Override
  public StoppedBy stoppedBy() {
    return StoppedBy.SOCKET;
  }

  /** Callers may rely on a failed connect to close its socket, so a rejection does that too. */
  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (call.isReplaced()) {
      SocketImpls.close(socket);
    }
    return null;
  }
}
