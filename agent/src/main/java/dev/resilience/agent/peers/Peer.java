package dev.resilience.agent.peers;

import dev.resilience.agent.runtime.Callers;
import dev.resilience.rules.Rule;
import java.net.InetAddress;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One host and port that the JVM connects to. Any thread may write a field, and the last one wins.
 * Traffic and callers are those outside the calls that a guard of another kind than tcp has seen.
 */
public final class Peer {
  private static final int MOST_ADDRESSES = 8;
  private static final int EXAMINATIONS_A_SECOND = 4;

  /** The host is spelt as the application gave it, since that is what a rule is matched against. */
  public final String host;

  public final int port;

  /** For example {@code ldap.internal:389}. */
  public final String target;

  public final Callers callers = new Callers();
  public final LongAdder connects = new LongAdder();
  public final LongAdder bytesSent = new LongAdder();
  public final LongAdder bytesReceived = new LongAdder();
  public final Set<InetAddress> addresses = new CopyOnWriteArraySet<>();

  /** False while only the operating system has told of the peer, which gives no host name. */
  public volatile boolean isUsed;

  /** What the client library or the first bytes have shown: a kind's key, or a protocol's name. */
  public volatile @Nullable String protocol;

  public volatile boolean usesBlockingSockets;
  public volatile boolean usesOtherSockets;

  /** Whether a client has been seen that rules of the peer's own kind guard. */
  public volatile boolean hasSupportedClient;

  /** Whether the table no longer has this object, so that a connection has to find a new one. */
  public volatile boolean isDropped;

  /** A class of a client that has called the peer, and that no rule of its own kind can guard. */
  public volatile @Nullable String unsupportedClient;

  /**
   * A rule that appears to cover a call which has not passed it. For a socket that does not block,
   * the call may have passed it on another thread.
   */
  public volatile @Nullable Rule rulePassedBy;

  private volatile int examinationsLeft = EXAMINATIONS_A_SECOND;

  Peer(String host, int port) {
    this.host = host;
    this.port = port;
    this.target = target(host, port);
  }

  static String target(String host, int port) {
    return (host.indexOf(':') >= 0 ? "[" + host + "]" : host) + ":" + port;
  }

  void resolvesTo(@Nullable InetAddress address) {
    if (address != null && !addresses.contains(address) && addresses.size() < MOST_ADDRESSES) {
      addresses.add(address);
    }
  }

  /**
   * Returns the one of these targets that is this peer, or null. A client that was given an address
   * may have looked up its name before it connected.
   */
  public @Nullable String findIn(Set<String> targets) {
    if (targets.contains(target)) {
      return target;
    }
    for (InetAddress address : addresses) {
      String byAddress = target(Peers.digitsOf(address), port);
      if (targets.contains(byAddress)) {
        return byAddress;
      }
    }
    return null;
  }

  /** Whether a new connection's client is to be looked for on the stack, which few of them pay. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // A race allows one more.
  public boolean takeExamination() {
    if (examinationsLeft <= 0) {
      return false;
    }
    examinationsLeft--;
    return true;
  }

  void tick() {
    examinationsLeft = EXAMINATIONS_A_SECOND;
    callers.tick();
  }
}
