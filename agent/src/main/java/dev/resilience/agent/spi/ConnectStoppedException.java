package dev.resilience.agent.spi;

import java.net.SocketException;

/** Ends a connect that was stopped, and so shows that nothing was sent on its socket. */
public final class ConnectStoppedException extends SocketException {
  private static final long serialVersionUID = 1;

  public ConnectStoppedException(String message) {
    super(message);
  }

  private Object writeReplace() {
    return new SocketException(getMessage());
  }
}
