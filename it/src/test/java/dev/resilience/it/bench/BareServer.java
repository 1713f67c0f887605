package dev.resilience.it.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Answers each GET and only counts it, since a server's own work would hide the agent's. */
final class BareServer implements AutoCloseable {
  private static final byte[] OK =
      "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok".getBytes(US_ASCII);
  private static final int END_OF_HEAD = 0x0d0a0d0a;

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong requests = new AtomicLong();

  BareServer() throws IOException {
    threads.execute(this::serveNext);
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort() + "/prices/teapot";
  }

  long requests() {
    return requests.get();
  }

  private void serveNext() {
    try (Socket connection = listener.accept()) {
      threads.execute(this::serveNext);
      connection.setTcpNoDelay(true);
      InputStream in = connection.getInputStream();
      byte[] buffer = new byte[1024];
      int lastFour = 0;
      for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
        for (int i = 0; i < length; i++) {
          lastFour = lastFour << 8 | buffer[i];
          if (lastFour == END_OF_HEAD) {
            requests.incrementAndGet();
            connection.getOutputStream().write(OK);
          }
        }
      }
    } catch (IOException gone) {
      // The client has ended, or the listener is closed.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
