package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.protocols.redis.RedisOperation;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.WovenMethod;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/** Work on a Jedis connection that is not repeated, with Jedis's own exceptions. */
class JedisOperation extends RedisOperation {
  private boolean getsGrace;

  JedisOperation(WovenMethod woven, Admission admission) {
    super(woven, admission);
  }

  /** Records a failure of work whose success would have proved nothing, and so is not a call. */
  static void count(Route route, Throwable failure, WovenMethod woven) {
    JedisOperation failed = new JedisOperation(woven, Admission.UNDER_WAY);
    Calls.failureAtExit(failed.pass(route), null, failure, null);
  }

  /** Hands the work to its guards. */
  final @Nullable ResilienceCall pass(Route route) {
    // With no rule to bound it, a grace for work that begins in time would make a timeout late.
    getsGrace =
        admission != Admission.ORDINARY && (route.guard != null || CallStack.current().isLate());
    return Calls.get().blocking(route, this, null, null);
  }

  @Override
  protected final @Nullable String errorReply(Throwable thrown) {
    return thrown instanceof JedisDataException ? String.valueOf(thrown.getMessage()) : null;
  }

  @Override
  protected final boolean isConnectionFailure(Throwable thrown) {
    return thrown instanceof JedisConnectionException;
  }

  @Override
  public final StoppedBy stoppedBy() {
    return StoppedBy.SOCKET;
  }

  @Override
  public final WhenLate whenLate() {
    if (admission == Admission.ORDINARY) {
      return WhenLate.REFUSE;
    }
    return getsGrace ? WhenLate.GRACE : WhenLate.RUN;
  }

  @Override
  public final Throwable rejection(String message) {
    return new RejectedException(message);
  }

  @Override
  public final Throwable timeout(String message, @Nullable Throwable cause) {
    return new TimeoutException(message, cause);
  }

  private static final class RejectedException extends JedisConnectionException
      implements Rejected {
    private static final long serialVersionUID = 1;

    RejectedException(String message) {
      super(message);
    }

    private Object writeReplace() {
      return new JedisConnectionException(getMessage());
    }
  }

  /** Jedis reports its own timeouts as a connection failure too. */
  private static final class TimeoutException extends JedisConnectionException implements TimedOut {
    private static final long serialVersionUID = 1;

    TimeoutException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }

    private Object writeReplace() {
      return new JedisConnectionException(getMessage());
    }
  }
}
