package dev.resilience.it.harness;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The server's end of one connection. */
final class Peer {
  private final Socket tcp;
  private final Socket socket;
  private final InputStream in;

  Peer(Socket tcp, boolean https, int bytesPerSecond) throws IOException {
    this.tcp = tcp;
    socket = https ? TestKey.secure(tcp) : tcp;
    InputStream own = socket.getInputStream();
    in = new BufferedInputStream(bytesPerSecond == 0 ? own : slowly(own, bytesPerSecond));
  }

  private static InputStream slowly(InputStream own, int bytesPerSecond) {
    return new FilterInputStream(own) {
      private long due = System.nanoTime();

      @Override
      public int read(byte[] bytes, int offset, int most) throws IOException {
        LockSupport.parkNanos(due - System.nanoTime());
        int count = super.read(bytes, offset, most);
        due += 1_000_000_000L * count / bytesPerSecond;
        return count;
      }
    };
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
