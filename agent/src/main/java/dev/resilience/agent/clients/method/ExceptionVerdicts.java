package dev.resilience.agent.clients.method;

import dev.resilience.agent.protocols.http.Statuses;
import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/** Says what an exception out of a method means, where the rule does not list it. */
final class ExceptionVerdicts {
  private static final String SQL = "java.sql.SQLException";

  /** These checked exceptions always mean that the other side could not be reached. */
  private static final List<String> UNREACHABLE =
      Arrays.asList(
          "javax.naming.CommunicationException",
          "javax.naming.ServiceUnavailableException",
          "javax.resource.spi.CommException",
          "jakarta.resource.spi.CommException",
          "org.apache.thrift.transport.TTransportException");

  private static final Pattern TIMEOUT_CLASS_NAME =
      Pattern.compile("(Time[oO]ut|TimedOut|TimeLimitExceeded|TimeoutCancellation)(Exception)?$");

  /** JNDI reports its read timeout as a plain NamingException, with only its text to go by. */
  private static final Pattern TIMEOUT_TEXT =
      Pattern.compile("(?i)timed out|timeout|connection (has been |is )?closed|socket closed");

  private ExceptionVerdicts() {}

  /** The outermost exception that says anything about the target decides. */
  static boolean isFailure(Rule rule, Throwable thrown) {
    boolean timedOut = false;
    for (Throwable cause : Causes.of(thrown)) {
      int status = HttpStatuses.of(cause);
      if (status != HttpStatuses.NONE) {
        return Statuses.judge(rule, status, () -> false) == Verdict.FAILURE;
      }
      if (isUnreachable(cause)) {
        return true;
      }
      if (Causes.isA(cause, SQL)) {
        return SqlStates.isFailure(cause);
      }
      timedOut |= isOwnTimeout(cause);
    }
    boolean isUnchecked = thrown instanceof RuntimeException || thrown instanceof Error;
    return timedOut || (isUnchecked && !(thrown instanceof IllegalArgumentException));
  }

  /** Whether the exception may be due to the arguments of this one call. */
  static boolean mayBeFaultOfRequest(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      int status = HttpStatuses.of(cause);
      if (status != HttpStatuses.NONE) {
        return !Statuses.meansUnavailable(status);
      }
      if (isUnreachable(cause)
          || isOwnTimeout(cause)
          || cause instanceof TimedOut
          || Causes.isA(cause, SQL)) {
        return false;
      }
    }
    return true;
  }

  static boolean wasRolledBack(Throwable thrown) {
    return Causes.of(thrown).stream()
        .anyMatch(cause -> Causes.isA(cause, SQL) && SqlStates.wasRolledBack(cause));
  }

  /**
   * Whether a timeout of the application or its client ended the call, though it may look like a
   * cancel.
   */
  static boolean includeOwnTimeout(Throwable thrown) {
    return !Thread.currentThread().isInterrupted()
        && Causes.of(thrown).stream().anyMatch(ExceptionVerdicts::isOwnTimeout);
  }

  /** JNDI reports an interrupt by an exception of its own, which has no cause. */
  static boolean includeInterrupt(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      if (Causes.isA(cause, "javax.naming.NamingException")
          && (Causes.isA(cause, "javax.naming.InterruptedNamingException")
              || String.valueOf(cause.getMessage()).startsWith("Interrupted"))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isUnreachable(Throwable cause) {
    return cause instanceof Rejected
        || cause instanceof IOException
        || cause instanceof TimeoutException
        || UNREACHABLE.stream().anyMatch(name -> Causes.isA(cause, name));
  }

  /**
   * A text counts only in a client's general exception, since a subclass may quote the user's data.
   */
  private static boolean isOwnTimeout(Throwable cause) {
    String name = cause.getClass().getName();
    return TIMEOUT_CLASS_NAME.matcher(name).find()
        || (MethodFailures.meansOtherSideFailed(name)
            && TIMEOUT_TEXT.matcher(String.valueOf(cause.getMessage())).find());
  }
}
