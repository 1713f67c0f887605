package dev.resilience.it.harness;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.function.BooleanSupplier;

/** The server's end of one connection. */
final class Peer {
  private final Socket tcp;
  private final Socket socket;
  private final InputStream in;

  Peer(Socket tcp, boolean https) throws IOException {
    this.tcp = tcp;
    socket = https ? TestKey.secure(tcp) : tcp;
    in = new BufferedInputStream(socket.getInputStream());
  }

  Request nextRequest() throws IOException {
    return Request.read(in, out());
  }

  OutputStream out() throws IOException {
    return socket.getOutputStream();
  }

  /**
   * Waits by reading, so that a client that gives up is noticed and ends the wait with an error.
   */
  void waitUntil(BooleanSupplier condition) throws IOException {
    socket.setSoTimeout(Gate.POLL_MILLIS);
    while (!condition.getAsBoolean()) {
      try {
        if (in.read() < 0) {
          throw new EOFException("the client left");
        }
      } catch (SocketTimeoutException stillThere) {
        // Time to look at the condition again.
      }
    }
    socket.setSoTimeout(0);
  }

  void reset() {
    Listener.reset(tcp);
  }
}
