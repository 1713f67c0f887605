package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.protocols.redis.RedisOperation;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.WovenMethod;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A command or a connect, with Lettuce's own exceptions. */
abstract class LettuceOperation extends RedisOperation implements StartsAttempts {
  LettuceOperation(WovenMethod woven, Admission admission) {
    super(woven, admission);
  }

  @Override
  protected final @Nullable String errorReply(Throwable thrown) {
    return errorIn(thrown);
  }

  static @Nullable String errorIn(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof RedisCommandExecutionException) {
        return String.valueOf(cause.getMessage());
      }
    }
    return null;
  }

  /** What a codec throws comes as it is, or inside an exception of Netty's. */
  @Override
  protected final boolean isConnectionFailure(Throwable thrown) {
    return thrown instanceof RedisException || thrown instanceof IOException;
  }

  /** The socket is the event loop's, and is shared by all callers. */
  @Override
  public final StoppedBy stoppedBy() {
    return StoppedBy.NOTHING;
  }

  @Override
  public final Throwable rejection(String message) {
    return new RejectedException(message);
  }

  @Override
  public final Throwable timeout(String message, @Nullable Throwable cause) {
    return new TimeoutException(message);
  }

  private static final class RejectedException extends RedisConnectionException
      implements Rejected {
    private static final long serialVersionUID = 1;

    RejectedException(String message) {
      super(message);
    }

    private Object writeReplace() {
      return new RedisConnectionException(getMessage());
    }
  }

  private static final class TimeoutException extends RedisCommandTimeoutException
      implements TimedOut {
    private static final long serialVersionUID = 1;

    TimeoutException(String message) {
      super(message);
    }

    private Object writeReplace() {
      return new RedisCommandTimeoutException(getMessage());
    }
  }
}
