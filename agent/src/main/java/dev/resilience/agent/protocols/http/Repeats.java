package dev.resilience.agent.protocols.http;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Says when a request that may have reached its server can be sent again. Retries, alternates and
 * the queue all decide by this.
 */
public final class Repeats {
  private Repeats() {}

  /** Whether the method only reads. */
  public static boolean isSafe(String method) {
    return method.equals("GET")
        || method.equals("HEAD")
        || method.equals("OPTIONS")
        || method.equals("TRACE");
  }

  /** Whether a request with this method may be repeated once the server has finished with it. */
  public static boolean isIdempotent(String method) {
    return isSafe(method) || method.equals("PUT") || method.equals("DELETE");
  }

  /**
   * Whether the request may be repeated while an earlier copy is still running. That copy could
   * take effect after the caller's next request, so being a PUT or a DELETE is not enough.
   *
   * @param header gives the first value of a request header, whose name may be in any letter case
   * @param declared the rule says {@code idempotent: true}
   */
  public static boolean toleratesLateArrival(
      String method, Function<String, @Nullable String> header, boolean declared) {
    if (declared || isSafe(method) || !value(header, "Idempotency-Key").isEmpty()) {
      return true;
    }
    // A POST need not change the resource that its precondition tests, so it could pass twice.
    return (isIdempotent(method) || method.equals("PATCH")) && hasPrecondition(header);
  }

  /**
   * "If-Match: *" and "If-None-Match" with a tag still hold after another write, so neither counts.
   */
  private static boolean hasPrecondition(Function<String, @Nullable String> header) {
    String match = value(header, "If-Match");
    // A server ignores If-Unmodified-Since if the request has If-Match too.
    return value(header, "If-None-Match").equals("*")
        || (match.isEmpty() ? !value(header, "If-Unmodified-Since").isEmpty() : !match.equals("*"));
  }

  private static String value(Function<String, @Nullable String> header, String name) {
    String value = header.apply(name);
    return value == null ? "" : value.trim();
  }

  /**
   * Whether a gateway gives this status when it has lost track of the server behind it. Those from
   * 520 up are the gateways' own variants of 502 and 504.
   */
  public static boolean mayStillBeRunning(int status) {
    return status == 502 || status == 504 || status >= 520;
  }
}
