package dev.resilience.agent.protocols.http;

import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.RetrySettings;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call of a library that retries by making new HTTP calls, as Feign and the AWS SDKs do. Under
 * a rule with {@code retry}, the failed requests that it sends to one address share the rule's
 * attempts.
 */
public final class LibraryCall {
  private static final ThreadLocal<LibraryCall> CURRENT = new ThreadLocal<>();

  /** Spares most applications a look at {@link #CURRENT}. A thread that needs it has set it. */
  private static boolean isInUse;

  private final @Nullable LibraryCall outer = CURRENT.get();

  /** This object's monitor guards the rest, since an async request ends on another thread. */
  private final Map<String, Integer> failedAttempts = new HashMap<>();

  private @Nullable RequestLine spent;

  private LibraryCall() {}

  /** Begins a call on the current thread. */
  public static LibraryCall begin() {
    LibraryCall call = new LibraryCall();
    isInUse = true;
    CURRENT.set(call);
    return call;
  }

  public void end() {
    CURRENT.set(outer);
  }

  public static @Nullable LibraryCall current() {
    return isInUse ? CURRENT.get() : null;
  }

  /** Returns the latest request if it has failed and used up its rule's attempts, and else null. */
  public synchronized @Nullable RequestLine spent() {
    return spent;
  }

  /** Notes that a request begins, and returns how many attempts earlier ones like it have used. */
  synchronized int next(RequestLine line) {
    spent = null;
    return failedAttempts.isEmpty() ? 0 : failedAttempts.getOrDefault(keyOf(line), 0);
  }

  /** Notes how a request has ended. Its attempts include those that {@link #next} told of. */
  synchronized void ended(RequestLine line, CallView call) {
    RetrySettings retry = call.rule().retry;
    if (retry != null && call.verdict() == Verdict.FAILURE && !call.wasRejected()) {
      int used = failedAttempts.merge(keyOf(line), call.attempts(), Math::max);
      spent = used >= retry.maxAttempts ? line : null;
    }
  }

  private static String keyOf(RequestLine line) {
    return line.method + " " + line.target() + line.path;
  }
}
