package legacy.policies;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** The ways in which old code hangs. A port is that of a server that never reads or answers. */
public final class Stuck {
  private Stuck() {}

  public static void onSleep() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  public static void onWait() throws InterruptedException {
    Object monitor = new Object();
    synchronized (monitor) {
      while (Script.runs("never") == 0) {
        monitor.wait();
      }
    }
  }

  public static void onFuture() throws InterruptedException, ExecutionException {
    new CompletableFuture<>().get();
  }

  public static void onSleepAndReinterrupt() {
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public static int onRead(int port) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.getInputStream().read();
    }
  }

  public static void onWrite(int port) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      while (socket.isConnected()) {
        socket.getOutputStream().write(new byte[1 << 16]);
      }
    }
  }

  public static int onChannel(int port) throws IOException {
    try (SocketChannel channel = SocketChannel.open(address(port))) {
      return channel.read(ByteBuffer.allocate(1));
    }
  }

  public static int onChannelStream(int port) throws IOException {
    try (SocketChannel channel = SocketChannel.open(address(port))) {
      return channel.socket().getInputStream().read();
    }
  }

  public static void onHandshake(int port) throws IOException {
    try (Socket socket =
        SSLSocketFactory.getDefault().createSocket(InetAddress.getLoopbackAddress(), port)) {
      ((SSLSocket) socket).startHandshake();
    }
  }

  /** Once a server's backlog is full, Linux leaves further connects unanswered. */
  public static void onConnect() throws IOException {
    List<Socket> sockets = new ArrayList<>();
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      while (sockets.size() < 100) {
        sockets.add(new Socket(InetAddress.getLoopbackAddress(), server.getLocalPort()));
      }
    } finally {
      for (Socket socket : sockets) {
        socket.close();
      }
    }
  }

  public static String onReadAndSwallow(int port) {
    for (int attempt = 0; attempt < 5; attempt++) {
      try {
        return "read " + onRead(port);
      } catch (IOException e) {
        Script.note("swallowed");
      }
    }
    return "nothing there";
  }

  public static void onSleepInALoop() {
    for (int attempt = 0; attempt < 2; attempt++) {
      try {
        onSleep();
      } catch (InterruptedException e) {
        Script.note("woken");
      }
    }
  }

  /** Its finally block tells another server, and writes through a channel. */
  public static void onReadThenCleanUp(int port, int otherPort) throws IOException {
    try (Socket other = new Socket(InetAddress.getLoopbackAddress(), otherPort);
        FileChannel journal =
            FileChannel.open(
                Paths.get("journal"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      try {
        onRead(port);
      } finally {
        other
            .getOutputStream()
            .write("POST /rollback HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
        journal.write(ByteBuffer.wrap(new byte[] {(byte) other.getInputStream().read()}));
      }
    }
  }

  /** Is woken, and then cleans up for as long as the test wants. */
  public static void onSleepThenHold(String key) {
    try {
      onSleep();
    } catch (InterruptedException e) {
      Script.act(key);
    }
  }

  public static String busy(int millis) {
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    while (end - System.nanoTime() > 0) {
      if (Thread.currentThread().isInterrupted()) {
        return "interrupted";
      }
    }
    return "worked out";
  }

  public static void awaitInterrupt(String key) throws InterruptedException {
    Script.note(key);
    Thread.sleep(Long.MAX_VALUE);
  }

  public static void patientAroundHasty() throws InterruptedException {
    try {
      onSleep();
    } catch (RuntimeException innerTimeout) {
      Thread.sleep(1);
    }
  }

  public static void hastyAroundPatient() throws InterruptedException {
    longSleep();
  }

  static void longSleep() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  public static String retried(String key) throws InterruptedException {
    if (Script.note(key) == 1) {
      Thread.sleep(Long.MAX_VALUE);
    }
    return key;
  }

  public static void uploadBytes() {
    for (int warm = 0; warm < 2; warm++) {
      upload(new ByteArrayInputStream(new byte[0]));
    }
    upload(new ByteArrayInputStream(new byte[1]));
  }

  static void upload(ByteArrayInputStream content) {
    if (content.read() >= 0) {
      Script.note("upload");
      LockSupport.parkNanos(Long.MAX_VALUE);
    }
  }

  /** Ends calls just as they time out, and counts the interrupts that reach the work after them. */
  public static int strayInterrupts(int calls) {
    int strays = 0;
    for (int call = 0; call < calls; call++) {
      try {
        brief(600_000 + call % 100 * 6000L);
      } catch (RuntimeException timedOut) {
        Script.note("raced");
      }
      LockSupport.parkNanos(100_000);
      strays += Thread.interrupted() ? 1 : 0;
    }
    return strays;
  }

  static void brief(long nanos) {
    LockSupport.parkNanos(nanos);
  }

  private static InetSocketAddress address(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  /** Tries again without a pause, as a pool does that tests connections until one works. */
  public static void onReadUntilItWorks(int port) {
    while (true) {
      try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
        socket.getInputStream().read();
        return;
      } catch (IOException e) {
        // The next try may work.
      }
    }
  }
}
