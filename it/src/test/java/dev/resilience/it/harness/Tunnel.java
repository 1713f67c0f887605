package dev.resilience.it.harness;

import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/** A proxy for HTTPS: it answers any CONNECT by joining the client to one loopback port. */
public final class Tunnel extends Listener {
  private final Relay relay;

  private Tunnel(Relay relay) {
    this.relay = relay;
  }

  public static Tunnel to(int targetPort) {
    Tunnel tunnel = new Tunnel(Relay.to(targetPort));
    tunnel.up();
    return tunnel;
  }

  @Override
  void serve(Socket client) throws IOException {
    if (Request.read(client.getInputStream(), client.getOutputStream())
        .method()
        .equals("CONNECT")) {
      client
          .getOutputStream()
          .write("HTTP/1.1 200 OK\r\n\r\n".getBytes(StandardCharsets.ISO_8859_1));
      relay.serve(client);
    }
  }

  @Override
  public synchronized void close() {
    super.close();
    relay.close();
  }
}
