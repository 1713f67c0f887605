package legacy.tcp;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/** The ways in which an application uses a plain socket. Kept connections go by their port. */
public final class Mainframe {
  private static final Map<Integer, Line> KEPT = new ConcurrentHashMap<>();

  private Mainframe() {}

  public static String askOnce(int port, String question) throws IOException {
    try (Line line = new Line("localhost", port, false)) {
      return line.ask(question);
    }
  }

  public static void open(int port, boolean overChannel) throws IOException {
    KEPT.put(port, new Line("localhost", port, overChannel));
  }

  public static String ask(int port, String question) throws IOException {
    return kept(port).ask(question);
  }

  /** Sends on this thread, and reads on another, as a client with a reader thread does. */
  public static String askAndReadElsewhere(int port, String question) throws Exception {
    kept(port).send(question);
    return onNewThread(kept(port)::receive);
  }

  private static String onNewThread(Callable<String> work) throws Exception {
    FutureTask<String> task = new FutureTask<>(work);
    new Thread(task).start();
    return task.get();
  }

  public static boolean isClosed(int port) {
    return kept(port).socket.isClosed();
  }

  /** Connects without blocking, sends a line, and reads the first bytes of the answer. */
  public static int poll(int port, String question) throws Exception {
    try (SocketChannel channel = SocketChannel.open()) {
      channel.configureBlocking(false);
      channel.connect(new InetSocketAddress("localhost", port));
      while (!channel.finishConnect()) {
        Thread.sleep(5);
      }
      channel.write(StandardCharsets.ISO_8859_1.encode(question + "\r\n"));
      ByteBuffer answer = ByteBuffer.allocate(1000);
      while (channel.read(answer) == 0) {
        Thread.sleep(5);
      }
      return answer.position();
    }
  }

  /** Sends a line over an asynchronous channel, and reads the first bytes of the answer. */
  public static int askAsynchronously(int port, String question) throws Exception {
    try (AsynchronousSocketChannel channel = AsynchronousSocketChannel.open()) {
      channel.connect(new InetSocketAddress("localhost", port)).get();
      channel.write(StandardCharsets.ISO_8859_1.encode(question + "\r\n")).get();
      return channel.read(ByteBuffer.allocate(1000)).get();
    }
  }

  /** Connects until the server's backlog is full, which leaves one connect without an answer. */
  public static void connectUntilOneHangs(int port) throws IOException {
    while (true) {
      Socket unused = new Socket("localhost", port);
    }
  }

  /** Serves requests by asking the server on this port, and returns its own port. */
  public static int serve(int port) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/accounts",
        exchange -> {
          askOnce(port, "balance");
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    server.start();
    return server.getAddress().getPort();
  }

  private static Line kept(int port) {
    return Objects.requireNonNull(KEPT.get(port));
  }
}
