package dev.resilience.agent.protocols.http.queue;

import java.io.IOException;

/** The queue does not take a request. The message is the reason, and is fit for the log. */
public final class NotQueuedException extends IOException {
  private static final long serialVersionUID = 1;

  public NotQueuedException(String reason) {
    super(reason);
  }
}
