package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.agent.spi.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A read that follows the same thread's write, under a rule's {@code idleTimeout}. A stop closes
 * the socket, so that the late reply cannot reach the connection's next user.
 */
final class WaitForReply extends ResilienceCall {
  private static final Stoppable READ = new Read();

  private final Connection connection;
  private final Route route;
  private final @Nullable Probe probe;
  private final List<Future<?>> timersOfShadows = new ArrayList<>(0);

  /** Is null unless the rule that enforces has an idle timeout. */
  private final @Nullable ResilienceCall bound;

  private WaitForReply(Connection connection, Route route) {
    this.connection = connection;
    this.route = route;
    wantsResult = true;
    probe = connection.probe;
    if (probe != null) {
      connection.probe = null;
      probe.awaitsReply = true;
    }
    for (GuardView shadow : route.shadows) {
      if (hasIdleTimeout(shadow)) {
        long nanos = Environment.nanos(shadow.rule().idleTimeout);
        timersOfShadows.add(shadow.environment().schedule(nanos, () -> wouldTimeOut(shadow)));
      }
    }
    bound = hasIdleTimeout(route.guard) ? Calls.get().afterwards(route.guard, READ) : null;
  }

  /** Returns the read's token, or null if no guard of the route has an idle timeout. */
  static @Nullable ResilienceCall begin(Connection connection, Route route) {
    boolean isTimed = hasIdleTimeout(route.guard);
    for (int i = 0; i < route.shadows.size(); i++) {
      isTimed |= hasIdleTimeout(route.shadows.get(i));
    }
    if (!isTimed) {
      return null;
    }
    CallStack stack = CallStack.current();
    return Connection.isAgentsOwn(stack) || Connection.isInsideAnotherKind(stack)
        ? null
        : new WaitForReply(connection, route);
  }

  private static boolean hasIdleTimeout(@Nullable GuardView guard) {
    return guard != null && guard.rule().idleTimeout != null;
  }

  private void wouldTimeOut(GuardView shadow) {
    noteSilence(shadow);
    shadow.recordStall();
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    try {
      return bound == null ? KEEP : endBound(bound, result, thrown);
    } finally {
      timersOfShadows.forEach(timer -> timer.cancel(false));
      if (thrown == null) {
        noteReply(result);
      }
      if (probe != null) {
        probe.end(Verdict.HEALTHY);
      }
    }
  }

  /** A silence is noted first, so that the log gives the idle timeout as the last failure. */
  private @Nullable Object endBound(
      ResilienceCall token, @Nullable Object result, @Nullable Throwable thrown) throws Throwable {
    try {
      if (thrown != null && route.guard != null && Stopping.get().wasLastSocketStopped()) {
        noteSilence(route.guard);
      }
    } finally {
      token.left = true; // Set any earlier, it would have that question end the read as lost.
    }
    return token.exit(result, thrown, null);
  }

  /** A shadow does not fail the probe of a rule that enforces. */
  private void noteSilence(GuardView guard) {
    SilentTargets.begin(guard);
    if (probe != null && (route.guard == null || route.guard == guard)) {
      probe.end(Verdict.FAILURE);
    }
  }

  /** A breaker that saw no replies would judge a pool by its rare silences and connects alone. */
  private void noteReply(@Nullable Object bytes) {
    if (connection.peer != null) {
      Connection.count(connection.peer.bytesReceived, bytes);
    }
    if (connection.isUnanswered) {
      connection.isUnanswered = false;
      recordReply(route.guard);
      route.shadows.forEach(WaitForReply::recordReply);
    }
  }

  private static void recordReply(@Nullable GuardView guard) {
    if (guard != null && hasIdleTimeout(guard)) {
      SilentTargets.end(guard);
      guard.recordReply();
    }
  }

  private static final class Read extends Stoppable {
    @Override
    public Throwable timeout(String message, @Nullable Throwable cause) {
      return IoFailures.timeout(message, cause);
    }

    @Override
    public StoppedBy stoppedBy() {
      return StoppedBy.SOCKET;
    }

    @Override
    public WhenStopped whenStopped() {
      return WhenStopped.KEEP_RESULT;
    }

    /** A read that was refused would leave its reply on an open connection. */
    @Override
    public WhenLate whenLate() {
      return WhenLate.RUN;
    }
  }
}
