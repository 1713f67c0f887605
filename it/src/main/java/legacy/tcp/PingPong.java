package legacy.tcp;

import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Makes round trips of one byte, from deep in a stack, on two connections in turn. */
public final class PingPong {
  /** The connections take their turns in this order, so that a drift hits both alike. */
  public static final List<Integer> TURNS = Collections.unmodifiableList(Arrays.asList(0, 1, 1, 0));

  public static final int TRIPS_IN_A_TURN = 50;

  private static final int DEPTH = 150;
  private static final List<Socket> SOCKETS = new ArrayList<>();

  private PingPong() {}

  /** Opens the first connection, sends a port on it, and accepts the second on that port. */
  public static void connect(int port) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      SOCKETS.add(new Socket(InetAddress.getLoopbackAddress(), port));
      new DataOutputStream(SOCKETS.get(0).getOutputStream()).writeInt(listener.getLocalPort());
      SOCKETS.add(listener.accept());
    }
  }

  /** Returns the processor time of a round trip on each connection, in nanoseconds. */
  public static double[] measure(int millis) throws IOException {
    return descend(DEPTH, millis);
  }

  private static double[] descend(int depth, int millis) throws IOException {
    if (depth > 0) {
      return descend(depth - 1, millis);
    }
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    double[] nanos = new double[2];
    long trips = 0;
    long end = System.nanoTime() + millis * 1_000_000L;
    for (; System.nanoTime() - end < 0; trips += 2 * TRIPS_IN_A_TURN) {
      for (int which : TURNS) {
        long start = threads.getCurrentThreadCpuTime();
        takeTurn(SOCKETS.get(which));
        nanos[which] += (double) (threads.getCurrentThreadCpuTime() - start);
      }
    }
    return new double[] {nanos[0] / (double) trips, nanos[1] / (double) trips};
  }

  private static void takeTurn(Socket socket) throws IOException {
    for (int i = 0; i < TRIPS_IN_A_TURN; i++) {
      socket.getOutputStream().write(i);
      if (socket.getInputStream().read() != i) {
        throw new IOException("a wrong answer");
      }
    }
  }
}
