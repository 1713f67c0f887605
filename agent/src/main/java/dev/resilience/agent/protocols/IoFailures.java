package dev.resilience.agent.protocols;

import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.TimedOut;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** Rejections and timeouts as I/O errors. They serialize as the JDK's own, which any peer has. */
public final class IoFailures {
  private IoFailures() {}

  public static IOException rejection(String message) {
    return new CallRejectedException(message);
  }

  public static IOException timeout(String message, @Nullable Throwable cause) {
    return withCause(new CallTimeoutException(message), cause);
  }

  public static <T extends Throwable> T withCause(T exception, @Nullable Throwable cause) {
    exception.initCause(cause);
    return exception;
  }

  /** Whether the failure shows that no connection was made. True only of a first send. */
  public static boolean neverConnected(Throwable thrown) {
    return thrown instanceof ConnectException
        || thrown instanceof UnknownHostException
        || thrown instanceof NoRouteToHostException;
  }

  private static final class CallRejectedException extends ConnectException implements Rejected {
    private static final long serialVersionUID = 1;

    CallRejectedException(String message) {
      super(message);
    }

    private Object writeReplace() {
      return new ConnectException(getMessage());
    }
  }

  private static final class CallTimeoutException extends SocketTimeoutException
      implements TimedOut {
    private static final long serialVersionUID = 1;

    CallTimeoutException(String message) {
      super(message);
    }

    private Object writeReplace() {
      return new SocketTimeoutException(getMessage());
    }
  }
}
