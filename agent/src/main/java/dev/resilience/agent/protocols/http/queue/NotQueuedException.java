package dev.resilience.agent.protocols.http.queue;

import java.io.IOException;

/** The queue does not take a request. The message is the reason, and is fit for the log. */
public final class NotQueuedException extends IOException {
  private static final long serialVersionUID = 1;

  public NotQueuedException(String reason) {
    super(reason);
  }

  /** Describes a failure for the log. The text names the queue's own files at most. */
  static String describe(IOException failure) {
    return failure instanceof NotQueuedException
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }
}
