package dev.resilience.agent.clients.amqp.typed;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ShutdownSignalException;
import dev.resilience.agent.runtime.Causes;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

/** Tells an outage from what a healthy broker refuses. */
final class Failures {
  private Failures() {}

  static boolean isOutage(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof AuthenticationFailureException) {
        return false;
      }
      if (cause instanceof ShutdownSignalException) {
        return endsInOutage((ShutdownSignalException) cause);
      }
    }
    return thrown instanceof IOException || thrown instanceof TimeoutException;
  }

  /** A broker that closes only a channel, as for an unknown exchange, has answered. */
  private static boolean endsInOutage(ShutdownSignalException signal) {
    if (!signal.isHardError() || signal.isInitiatedByApplication()) {
      return false;
    }
    if (!(signal.getReason() instanceof AMQP.Connection.Close)) {
      return true;
    }
    int code = ((AMQP.Connection.Close) signal.getReason()).getReplyCode();
    return code == AMQP.CONNECTION_FORCED
        || code == AMQP.INTERNAL_ERROR
        || code == AMQP.RESOURCE_ERROR;
  }
}
