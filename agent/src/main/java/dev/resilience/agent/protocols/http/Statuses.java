package dev.resilience.agent.protocols.http;

import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.FailureSettings;
import dev.resilience.rules.Rule;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/** Says which statuses are failures of the target. */
public final class Statuses {
  private Statuses() {}

  /** The supplier is asked only about a 500, with which SOAP reports a business fault. */
  public static Verdict judge(Rule rule, int status, BooleanSupplier isSoapFault) {
    FailureSettings failures = rule.failures;
    if (failures.ignoreStatuses != null && failures.ignoreStatuses.contains(status)) {
      return Verdict.IGNORED;
    }
    boolean failed =
        failures.recordStatuses != null
            ? failures.recordStatuses.contains(status)
            : isFailure(status) && !(status == 500 && isSoapFault.getAsBoolean());
    return failed ? Verdict.FAILURE : Verdict.HEALTHY;
  }

  private static boolean isFailure(int status) {
    return status == 408
        || status == 429
        || (status >= 500 && status < 600 && status != 501 && status != 505);
  }

  /** Whether the status says that the target is down or busy, and so nothing about the request. */
  public static boolean meansUnavailable(int status) {
    return status == 408 || status == 429 || (status >= 502 && status <= 504);
  }

  /** A SOAP fault comes in XML, or in MTOM's wrapping of it. */
  static boolean isSoapFault(HeaderMap request, HeaderMap response) {
    String answered = contentType(response);
    return answered.contains("xml")
        && !answered.contains("xhtml")
        && (request.containsKey("SOAPAction") || contentType(request).contains("soap+xml"));
  }

  private static String contentType(HeaderMap headers) {
    return String.valueOf(headers.first("Content-Type")).toLowerCase(Locale.ROOT);
  }
}
