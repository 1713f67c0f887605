package dev.resilience.it.harness;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A loopback port with a thread for each connection, which can go down and come up again. */
public abstract class Listener implements AutoCloseable {
  /** A port is a target: one that came round again would inherit an earlier test's breaker. */
  private static final Set<Integer> usedPorts = ConcurrentHashMap.newKeySet();

  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final AtomicInteger accepted = new AtomicInteger();
  private volatile int port;

  // Guarded by this. While down, a bound socket that does not listen keeps the port ours.
  private @Nullable Closeable holder;
  private @Nullable Thread acceptor;

  Listener() {}

  /** Behaves as a load balancer that has no server behind it. */
  public static Listener resettingEachConnection() {
    Listener listener =
        new Listener() {
          @Override
          void serve(Socket connection) {
            reset(connection);
          }
        };
    listener.up();
    return listener;
  }

  abstract void serve(Socket connection) throws IOException;

  public int port() {
    return port;
  }

  /** As a rule and the log spell it: {@code 127.0.0.1:port}. */
  public String address() {
    return "127.0.0.1:" + port;
  }

  public int openConnections() {
    return open.size();
  }

  public int acceptedConnections() {
    return accepted.get();
  }

  /** Accepts connections again, on the same port. */
  public synchronized void up() {
    release();
    ServerSocket socket = Io.get(this::bind);
    holder = socket;
    port = socket.getLocalPort();
    acceptor = Io.inBackground("accept-" + port, () -> accept(socket));
  }

  /** Resets the open connections and refuses new ones. */
  public synchronized void down() {
    release();
    Socket placeholder = new Socket();
    holder = placeholder;
    Io.run(
        () -> {
          placeholder.setReuseAddress(true);
          placeholder.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        });
    resetConnections();
  }

  /** Resets the open connections, and goes on accepting new ones. */
  public void resetConnections() {
    open.forEach(Listener::reset);
  }

  @Override
  public synchronized void close() {
    release();
    resetConnections();
  }

  static void reset(Socket connection) {
    try (connection) {
      connection.setSoLinger(true, 0);
    } catch (IOException alreadyClosed) {
      // Its own thread got there first.
    }
  }

  private ServerSocket bind() throws IOException {
    while (true) {
      ServerSocket socket = new ServerSocket();
      socket.setReuseAddress(true);
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 1024);
      if (port != 0 || usedPorts.add(socket.getLocalPort())) {
        return socket;
      }
      socket.close();
    }
  }

  private void release() {
    if (holder != null) {
      Io.run(holder::close);
    }
    // The port is free only once accept has returned.
    if (acceptor != null) {
      Io.run(acceptor::join);
    }
  }

  private void accept(ServerSocket socket) {
    try {
      while (true) {
        Socket connection = socket.accept();
        accepted.incrementAndGet();
        open.add(connection);
        Io.inBackground("connection-" + port, () -> serveAndClose(connection));
      }
    } catch (IOException closed) {
      // Going down ends the loop.
    }
  }

  private void serveAndClose(Socket connection) {
    try (connection) {
      connection.setTcpNoDelay(true);
      serve(connection);
    } catch (IOException broken) {
      // Broken connections are what these tests are about.
    } finally {
      open.remove(connection);
    }
  }
}
