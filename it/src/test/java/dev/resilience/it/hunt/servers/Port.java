package dev.resilience.it.hunt.servers;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import legacy.hunt.run.Threads;

/** A loopback port with a thread for each connection. It can refuse connections for a moment. */
public final class Port implements Closeable {
  interface Conversation {
    void hold(Socket connection) throws IOException, InterruptedException;
  }

  /** Below the ports that the system hands out, so a port stays free while it refuses. */
  private static final int FIRST = 10_000;

  private static final int COUNT = 10_000;
  private static final int REFUSAL_MILLIS = 150;

  /** Ports are used in turn, so no client still has a connection from a port's last use. */
  private static final AtomicInteger NEXT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(COUNT));

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(task -> Threads.create("hunt-server", task));

  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final Function<Port, Conversation> conversation;
  private final int number;

  /** Guarded by this. */
  private ServerSocket listener;

  private volatile boolean closed;

  Port(Function<Port, Conversation> conversation) {
    this.conversation = conversation;
    listener = listenOnAFreePort();
    number = listener.getLocalPort();
    acceptFrom(listener);
  }

  public static int free() throws IOException {
    try (ServerSocket socket = listenOnAFreePort()) {
      return socket.getLocalPort();
    }
  }

  int number() {
    return number;
  }

  String address() {
    return "127.0.0.1:" + number;
  }

  /** Resets the open connections, and returns once new ones are accepted again. */
  synchronized void refuseForAMoment() throws IOException, InterruptedException {
    listener.close();
    open.forEach(Port::reset);
    while (!closed && listener.isClosed()) {
      Thread.sleep(REFUSAL_MILLIS);
      listener = listenOn(number).orElse(listener);
      acceptFrom(listener);
    }
  }

  @Override
  public void close() throws IOException {
    closed = true;
    synchronized (this) {
      listener.close();
    }
    open.forEach(Port::reset);
  }

  static void reset(Socket connection) {
    try (connection) {
      connection.setSoLinger(true, 0);
    } catch (IOException alreadyClosed) {
      // The other direction got there first.
    }
  }

  /** Holds the conversation on a thread of its own, and closes the connection when it ends. */
  static void converse(Socket connection, Conversation conversation) {
    THREADS.execute(
        () -> {
          try (connection) {
            connection.setTcpNoDelay(true);
            conversation.hold(connection);
          } catch (IOException | InterruptedException broken) {
            // Broken connections are part of each scenario.
          }
        });
  }

  private void acceptFrom(ServerSocket socket) {
    THREADS.execute(
        () -> {
          try {
            while (true) {
              Socket connection = socket.accept();
              open.removeIf(Socket::isClosed);
              open.add(connection);
              converse(connection, conversation.apply(this));
            }
          } catch (IOException stoppedListening) {
            // A refusal or the end of the run has closed the socket.
          }
        });
  }

  private static ServerSocket listenOnAFreePort() {
    return IntStream.range(0, COUNT)
        .mapToObj(unused -> listenOn(FIRST + NEXT.getAndIncrement() % COUNT))
        .flatMap(Optional::stream)
        .findFirst()
        .orElseThrow();
  }

  private static Optional<ServerSocket> listenOn(int port) {
    try {
      return Optional.of(new ServerSocket(port, 50, InetAddress.getLoopbackAddress()));
    } catch (IOException taken) {
      return Optional.empty();
    }
  }
}
