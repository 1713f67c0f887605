package dev.resilience.it.harness;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Passes TCP traffic on to a loopback port, such as a database's, until a test breaks it. */
public final class Relay extends Listener {
  private final int targetPort;
  private volatile Gate traffic = new Gate();
  private final AtomicReference<@Nullable Gate> nextDelay = new AtomicReference<>();

  private Relay(int targetPort) {
    this.targetPort = targetPort;
  }

  public static Relay to(int targetPort) {
    Relay relay = new Relay(targetPort);
    relay.resume();
    relay.up();
    return relay;
  }

  /**
   * Holds back every byte in both directions, as a frozen host would. It still accepts connections.
   */
  public void silence() {
    if (traffic.isOpen()) {
      traffic = new Gate();
    }
  }

  /** Ends the silence. What was held back is delivered, unless its connection has ended. */
  public void resume() {
    traffic.open();
  }

  /**
   * What the next new connection sends arrives once the gate opens, even if it has ended by then.
   */
  public void delayNextConnection(Gate until) {
    nextDelay.set(until);
  }

  @Override
  void serve(Socket client) throws IOException {
    Gate delay = nextDelay.getAndSet(null);
    while (delay != null && !delay.opensSoon() && !client.isClosed()) {}
    try (Socket target = new Socket(InetAddress.getLoopbackAddress(), targetPort)) {
      target.setTcpNoDelay(true);
      Io.inBackground("relay-" + port(), () -> passAnswers(target, client));
      pass(client, target);
    }
  }

  private void passAnswers(Socket target, Socket client) {
    try (client) {
      pass(target, client);
      // A silent host does not announce its end either.
      while (!traffic.opensSoon() && !client.isClosed()) {}
    } catch (IOException broken) {
      // Closing the client ends the other direction too.
    }
  }

  /** Reads on during a silence, so that it sees the sender leave. */
  private void pass(Socket from, Socket to) throws IOException {
    ByteArrayOutputStream held = new ByteArrayOutputStream();
    byte[] buffer = new byte[16 * 1024];
    while (true) {
      from.setSoTimeout(held.size() == 0 ? 0 : Gate.POLL_MILLIS);
      try {
        int count = from.getInputStream().read(buffer);
        if (count < 0) {
          return;
        }
        held.write(buffer, 0, count);
      } catch (SocketTimeoutException nothingNew) {
        // Time to see whether the silence is over.
      }
      if (traffic.isOpen()) {
        held.writeTo(to.getOutputStream());
        held.reset();
      }
    }
  }
}
