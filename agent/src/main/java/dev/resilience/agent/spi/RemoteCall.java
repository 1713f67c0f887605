package dev.resilience.agent.spi;

import dev.resilience.agent.runtime.Environment;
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

  /**
   * Puts off the time at which an attempt is late or slow, for as long as a body keeps moving.
   *
   * @param patienceNanos how long a body may stand still
   */
  default long putOff(long time, long patienceNanos) {
    long moved = movedAt();
    return moved == Long.MIN_VALUE ? time : Math.max(time, Environment.after(moved, patienceNanos));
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
