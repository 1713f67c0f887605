package dev.resilience.agent.spi;

import org.jspecify.annotations.Nullable;

/** An {@link Operation} whose client knows more of the exchange with a server than its outcome. */
public interface RemoteCall {
  /**
   * When the request's body last made progress, as a time of {@link Environment#now}. The call's
   * own timeout and slow threshold count from there. Any thread may ask.
   */
  default long movedAt() {
    return Long.MIN_VALUE;
  }

  /** How long the server asked to be left alone, or -1. */
  default long retryAfterNanos(@Nullable Object result, @Nullable Throwable thrown) {
    return -1;
  }

  /** How many times the client itself sent the request again during the last attempt. */
  default int ownResends() {
    return 0;
  }

  /** The address of a path on this call's server, for a health check; null if it has none. */
  default @Nullable String addressOf(String path) {
    return null;
  }

  /** The result that stands in for the server's answer with {@code inject: {status: ...}}. */
  default Object injectedStatus(CallView call, int status) throws Throwable {
    throw new UnsupportedOperationException("this call has no status");
  }
}
