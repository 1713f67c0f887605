package dev.resilience.agent.clients.method;

import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.TimedOut;
import org.jspecify.annotations.Nullable;

/** Rejections and timeouts for a method that declares neither I/O nor SQL errors. */
final class UncheckedFailures {
  private UncheckedFailures() {}

  static RuntimeException rejection(String message) {
    return new CallRejectedException(message);
  }

  static RuntimeException timeout(String message, @Nullable Throwable cause) {
    return new CallTimeoutException(message, cause);
  }

  /** Serializes as the JDK's own class, which any peer has. */
  private abstract static class PortableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    PortableException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }

    Object writeReplace() {
      return new RuntimeException(getMessage());
    }
  }

  private static final class CallRejectedException extends PortableException implements Rejected {
    private static final long serialVersionUID = 1;

    CallRejectedException(String message) {
      super(message, null);
    }
  }

  private static final class CallTimeoutException extends PortableException implements TimedOut {
    private static final long serialVersionUID = 1;

    CallTimeoutException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }
}
