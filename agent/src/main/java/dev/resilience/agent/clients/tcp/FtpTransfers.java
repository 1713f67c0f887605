package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.peers.Peer;
import org.jspecify.annotations.Nullable;

/** FTP connects to a new port for each transfer. Such a connect is put down to its FTP server. */
final class FtpTransfers {
  /** The server that the thread has written to since its last connect, to be told of the port. */
  private static final ThreadLocal<Peer> ASKED = new ThreadLocal<>();

  private FtpTransfers() {}

  static void noteWriteTo(Peer peer) {
    if ("ftp".equals(peer.protocol)) {
      ASKED.set(peer);
    }
  }

  /** Returns null unless the connect that the current thread begins is for a transfer. */
  static @Nullable Peer serverOfConnect() {
    Peer asked = ASKED.get();
    ASKED.remove();
    if (asked != null && !asked.isDropped) {
      for (StackTraceElement frame : new Throwable().getStackTrace()) {
        // Both Commons Net and the JDK's client name their methods so.
        if (frame.getMethodName().contains("DataConnection")) {
          return asked;
        }
      }
    }
    return null;
  }
}
