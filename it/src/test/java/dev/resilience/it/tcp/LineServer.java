package dev.resilience.it.tcp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.resilience.it.harness.Relay;
import dev.resilience.it.kinds.RelayedServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Answers each line with itself, and stores what follows "PUT ". A relay makes its outages. */
public final class LineServer extends RelayedServer {
  private final ServerSocket listener;
  private final Relay relay;
  private final Queue<String> stored = new ConcurrentLinkedQueue<>();

  public LineServer() {
    try {
      listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    relay = Relay.to(listener.getLocalPort());
    inBackground(this::acceptOne);
  }

  private static void inBackground(Runnable task) {
    Thread thread = new Thread(task, "line-server");
    thread.setDaemon(true);
    thread.start();
  }

  private void acceptOne() {
    try (Socket client = listener.accept()) {
      inBackground(this::acceptOne);
      BufferedReader lines =
          new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.startsWith("PUT ")) {
          stored.add(line.substring(4));
        }
        client.getOutputStream().write((line + "\r\n").getBytes(ISO_8859_1));
      }
    } catch (IOException closed) {
      // The client has gone, or the server is closed.
    }
  }

  /** The target, as {@code Mainframe} spells it. */
  String target() {
    return "localhost:" + port();
  }

  int acceptedConnections() {
    return relay.acceptedConnections();
  }

  @Override
  protected Relay relay() {
    return relay;
  }

  @Override
  public List<String> stored() {
    return List.copyOf(stored);
  }

  @Override
  public void close() throws IOException {
    relay.close();
    listener.close();
  }
}
