package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Stoppable;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A read that follows the same thread's write, under a rule's {@code idleTimeout}. A stop closes
 * the socket, so that the late reply cannot reach the connection's next user.
 */
final class WaitForReply extends Stoppable {
  private static final WaitForReply WORK = new WaitForReply();

  /** Returns the read's token, or null if no guard of the route has an idle timeout. */
  static @Nullable ResilienceCall begin(Route route) {
    if (route.isEmpty()) {
      return null;
    }
    CallStack stack = CallStack.current();
    if (Connection.isAgentsOwn(stack) || Connection.isInsideAnotherKind(stack)) {
      return null;
    }
    ResilienceCall token =
        route.guard == null || route.guard.rule().idleTimeout == null
            ? null
            : Calls.get().afterwards(route.guard, WORK);
    for (GuardView shadow : route.shadows) {
      long nanos = Environment.nanos(shadow.rule().idleTimeout);
      if (nanos != Environment.NEVER) {
        Future<?> stall = shadow.environment().schedule(nanos, shadow::recordStall);
        token = new OnExit(token, (result, thrown) -> stall.cancel(false));
      }
    }
    return token;
  }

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
