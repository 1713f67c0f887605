package dev.resilience.agent.protocols.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.resilience.agent.boot.Privileged;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Asks Linux how many bytes of a connection have been written and not yet read. Java has no API for
 * that. On any other system the answer is always 0.
 */
public final class SendQueues {
  private static final List<String> TABLES = Arrays.asList("/proc/net/tcp", "/proc/net/tcp6");

  /** A line has a number, two addresses with their ports, a state, and the two queues, in hex. */
  private static final Pattern SOCKET =
      Pattern.compile(" *\\d+: \\w+:(\\w{4}) \\w+:(\\w{4}) \\w+ (\\w{8}):(\\w{8}) ");

  private static final String EMPTY_QUEUES = " 00000000:00000000 ";

  /** A reading is used for this many times as long as it took, up to an age. */
  private static final int REST_PER_READ = 10;

  private static final long MAX_AGE_NANOS = 250_000_000;

  // The class's monitor guards both. The map holds only connections whose queues are not empty.
  private static Map<Integer, Long> queued = Collections.emptyMap();
  private static long freshUntil = System.nanoTime();

  private SendQueues() {}

  /** Names a connection by its ports. It is 0 unless both are known. */
  public static int key(int localPort, @Nullable Object peer) {
    return localPort > 0 && peer instanceof InetSocketAddress
        ? key(localPort, ((InetSocketAddress) peer).getPort())
        : 0;
  }

  /** Names a connection by the ports of its two addresses. */
  public static int keyOfAddresses(@Nullable Object local, @Nullable Object peer) {
    return key(
        local instanceof InetSocketAddress ? ((InetSocketAddress) local).getPort() : 0, peer);
  }

  private static int key(int sender, int receiver) {
    return sender << 16 | receiver;
  }

  /** The receiver's unread bytes count too if it runs on this machine, as a sidecar proxy does. */
  static synchronized long bytesOnTheirWay(int key) {
    long began = System.nanoTime();
    if (key != 0 && began - freshUntil >= 0) {
      Map<Integer, Long> read = new HashMap<>();
      TABLES.forEach(table -> Privileged.get(() -> readInto(read, table)));
      queued = read;
      freshUntil = began + Math.min(MAX_AGE_NANOS, REST_PER_READ * (System.nanoTime() - began));
    }
    return queued.getOrDefault(key, 0L);
  }

  /** Returns whether the system has this table. */
  private static boolean readInto(Map<Integer, Long> queues, String table) {
    try (BufferedReader lines = Files.newBufferedReader(Paths.get(table), US_ASCII)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Matcher socket = SOCKET.matcher(line);
        if (!line.contains(EMPTY_QUEUES) && socket.lookingAt()) {
          int local = Integer.parseInt(socket.group(1), 16);
          int remote = Integer.parseInt(socket.group(2), 16);
          add(queues, key(local, remote), socket.group(3));
          add(queues, key(remote, local), socket.group(4));
        }
      }
      return true;
    } catch (IOException notLinux) {
      return false;
    }
  }

  private static void add(Map<Integer, Long> queues, int key, String hex) {
    long bytes = Long.parseLong(hex, 16);
    if (bytes > 0) {
      queues.merge(key, bytes, Long::sum);
    }
  }
}
