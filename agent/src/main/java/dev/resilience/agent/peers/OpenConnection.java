package dev.resilience.agent.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringTokenizer;

/** An outgoing TCP connection as Linux lists it, whichever code has opened it. */
final class OpenConnection {
  private static final String LISTENING = "0A";
  private static final String SOCKET = "socket:[";

  final int localPort;
  final InetSocketAddress remote;

  private OpenConnection(int localPort, InetSocketAddress remote) {
    this.localPort = localPort;
    this.remote = remote;
  }

  /** Returns none on a system without {@code /proc}. */
  static List<OpenConnection> ofThisProcess() {
    Set<String> inodes = socketsOfThisProcess();
    Set<Integer> listening = new HashSet<>();
    List<OpenConnection> all = new ArrayList<>();
    if (!inodes.isEmpty()) {
      read("/proc/self/net/tcp", inodes, listening, all);
      read("/proc/self/net/tcp6", inodes, listening, all);
    }
    all.removeIf(each -> listening.contains(each.localPort));
    return all;
  }

  private static Set<String> socketsOfThisProcess() {
    Set<String> inodes = new HashSet<>();
    File[] descriptors = new File("/proc/self/fd").listFiles();
    for (File descriptor : descriptors == null ? new File[0] : descriptors) {
      try {
        String link = Files.readSymbolicLink(descriptor.toPath()).toString();
        if (link.startsWith(SOCKET)) {
          inodes.add(link.substring(SOCKET.length(), link.length() - 1));
        }
      } catch (IOException closedMeanwhile) {
        // It is no open connection.
      }
    }
    return inodes;
  }

  /** The columns are a number, both addresses, the state, five others and the inode. */
  private static void read(
      String table, Set<String> inodes, Set<Integer> listening, List<OpenConnection> found) {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(new FileInputStream(table), ISO_8859_1))) {
      lines.readLine();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        StringTokenizer words = new StringTokenizer(line);
        String[] columns = new String[10];
        for (int i = 0; i < columns.length; i++) {
          columns[i] = words.hasMoreTokens() ? words.nextToken() : "";
        }
        if (columns[3].equals(LISTENING)) {
          // Any process counts, since a server may have been handed its listening socket's clients.
          listening.add(port(columns[1]));
        } else if (inodes.contains(columns[9]) && port(columns[2]) != 0) {
          InetSocketAddress remote = new InetSocketAddress(address(columns[2]), port(columns[2]));
          found.add(new OpenConnection(port(columns[1]), remote));
        }
      }
    } catch (IOException noSuchTable) {
      // A kernel without IPv6 has only the first one.
    }
  }

  private static int port(String column) {
    return Integer.parseInt(column.substring(column.indexOf(':') + 1), 16);
  }

  /** The kernel prints each four bytes as one number, in the processor's byte order. */
  private static InetAddress address(String column) throws IOException {
    int digits = column.indexOf(':');
    ByteBuffer bytes = ByteBuffer.allocate(digits / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < digits; at += 8) {
      bytes.putInt(Integer.parseUnsignedInt(column.substring(at, at + 8), 16));
    }
    return InetAddress.getByAddress(bytes.array());
  }
}
