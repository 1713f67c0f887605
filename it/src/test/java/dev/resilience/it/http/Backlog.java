package dev.resilience.it.http;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** A loopback port whose queue of connections is full, so that a connect to it hangs. */
final class Backlog implements AutoCloseable {
  private final ServerSocket listener;
  private final List<java.nio.channels.SocketChannel> queued = new ArrayList<>();

  Backlog() throws IOException {
    this("127.0.0.1", 0);
  }

  Backlog(String loopbackAddress, int port) throws IOException {
    listener = new ServerSocket(port, 1, InetAddress.getByName(loopbackAddress));
    for (int i = 0; i < 4; i++) {
      java.nio.channels.SocketChannel channel = java.nio.channels.SocketChannel.open();
      queued.add(channel);
      channel.configureBlocking(false);
      channel.connect(listener.getLocalSocketAddress());
    }
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    for (Closeable channel : queued) {
      channel.close();
    }
    listener.close();
  }
}
