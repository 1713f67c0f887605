package dev.resilience.agent.peers;

import dev.resilience.agent.runtime.HeapBudget;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Every peer since the agent's start, up to a number that is in proportion to the heap. */
public final class Peers {
  public static final Peers ALL = new Peers(HeapBudget.SMALL_CACHE.count(2048, 1000));

  private static final int LONGEST_HOST = 253;

  private final int most;
  private final Map<String, Peer> byTarget = new ConcurrentHashMap<>();

  /** The peers of the agent's own connections, which are no dependencies of the application. */
  private final Set<InetSocketAddress> ofTheAgent = ConcurrentHashMap.newKeySet();

  /** The local ports of the outgoing connections whose connect was not watched. */
  private final Set<Integer> openedEarlier = ConcurrentHashMap.newKeySet();

  /** Spares each read and write a look at that set, in a JVM that has started with the agent. */
  private volatile boolean hadEarlierConnections;

  private volatile boolean isWatching;
  private volatile boolean hasJustBegun;
  private volatile boolean hasLeftSomeOut;

  Peers(int most) {
    this.most = most;
  }

  /** Returns the peer that the application uses at this address, or null if there is no room. */
  public @Nullable Peer use(InetSocketAddress address) {
    Peer peer = at(address);
    if (peer != null && !peer.isUsed) {
      peer.isUsed = true;
    }
    return peer;
  }

  private @Nullable Peer at(InetSocketAddress address) {
    String host = hostOf(address);
    Peer peer = byTarget.get(Peer.target(host, address.getPort()));
    if (peer == null) {
      if (byTarget.size() >= most || host.length() > LONGEST_HOST) {
        hasLeftSomeOut = true;
        return null;
      }
      Peer made = new Peer(host, address.getPort());
      Peer first = byTarget.putIfAbsent(made.target, made);
      peer = first != null ? first : made;
    }
    peer.resolvesTo(address.getAddress());
    return peer;
  }

  /** Returns the name that the address was made from, or else its digits. It asks no server. */
  public static String hostOf(InetSocketAddress address) {
    String host = address.getHostString().toLowerCase(Locale.ROOT);
    boolean hasBrackets = host.startsWith("[") && host.endsWith("]");
    return shortened(hasBrackets ? host.substring(1, host.length() - 1) : host);
  }

  /** Returns an address as people write it. */
  public static String digitsOf(InetAddress address) {
    return shortened(address.getHostAddress());
  }

  /** The JDK writes all eight groups of an IPv6 address, where people leave out a run of zeros. */
  private static String shortened(String host) {
    if (host.indexOf(':') < 0 || host.contains("::")) {
      return host;
    }
    String padded = ":" + host + ":";
    for (String zeros = ":0:0:0:0:0:0:0:"; zeros.length() > 3; zeros = zeros.substring(2)) {
      int at = padded.indexOf(zeros);
      if (at >= 0) {
        int after = Math.min(host.length(), at + zeros.length() - 1);
        return host.substring(0, Math.max(0, at - 1)) + "::" + host.substring(after);
      }
    }
    return host;
  }

  public static String targetOf(InetSocketAddress address) {
    return Peer.target(hostOf(address), address.getPort());
  }

  public void noteAgentsOwn(InetSocketAddress address) {
    if (ofTheAgent.size() < most) {
      ofTheAgent.add(address);
    }
  }

  /** Is called before the sockets are woven, and notes the connections that are open already. */
  public void beginWatching() {
    if (!isWatching) {
      isWatching = true;
      // The kernel lists all sockets of the machine, which would slow every start.
      if (!isBeforeMain()) {
        hasJustBegun = true;
        noteOpenConnections(false);
      }
    }
  }

  /** Under {@code -javaagent} the application has not run yet, and so has no connections. */
  private static boolean isBeforeMain() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getMethodName().equals("premain")) {
        return true;
      }
    }
    return false;
  }

  public void endWatching() {
    isWatching = false;
    openedEarlier.clear();
  }

  public boolean isWatching() {
    return isWatching;
  }

  private void noteOpenConnections(boolean isSecondLook) {
    for (OpenConnection open : OpenConnection.ofThisProcess()) {
      List<Peer> known = usedAt(open.remote.getAddress(), open.remote.getPort());
      // One idle connection in that set has every read and write of the JVM look its socket up.
      // So a pool that has filled since the sockets were woven has to stay out of it.
      if (!ofTheAgent.contains(open.remote) && !(isSecondLook && hasConnected(known))) {
        openedEarlier.add(open.localPort);
        hadEarlierConnections = true;
        if (known.isEmpty()) {
          at(open.remote);
        }
      }
    }
  }

  private static boolean hasConnected(List<Peer> peers) {
    return peers.stream().anyMatch(peer -> peer.connects.sum() > 0);
  }

  public boolean hasEarlierConnections() {
    return hadEarlierConnections && !openedEarlier.isEmpty();
  }

  /**
   * Says, only once, whether this is an outgoing connection that was opened before the watch.
   *
   * @param localEnd its local address or port
   */
  public boolean claimEarlierConnection(@Nullable Object localEnd) {
    Object port =
        localEnd instanceof InetSocketAddress
            ? (Object) ((InetSocketAddress) localEnd).getPort()
            : localEnd;
    return port instanceof Integer && openedEarlier.contains(port) && openedEarlier.remove(port);
  }

  /** Asks the operating system how many connections each peer has, and notes any new peer. */
  public Map<Peer, Integer> countOpenConnections() {
    Map<InetSocketAddress, Integer> byAddress = new HashMap<>();
    for (OpenConnection open : OpenConnection.ofThisProcess()) {
      byAddress.merge(open.remote, 1, Integer::sum);
    }
    Map<Peer, Integer> counts = new HashMap<>();
    byAddress.forEach(
        (remote, count) -> {
          List<Peer> known = usedAt(remote.getAddress(), remote.getPort());
          Peer unnamed = known.isEmpty() && !ofTheAgent.contains(remote) ? at(remote) : null;
          if (unnamed != null) {
            known.add(unnamed);
          }
          known.forEach(peer -> counts.merge(peer, count, Integer::sum));
        });
    return counts;
  }

  private List<Peer> usedAt(InetAddress address, int port) {
    List<Peer> found = new ArrayList<>(1);
    for (Peer peer : byTarget.values()) {
      if (peer.port == port && peer.isUsed && peer.addresses.contains(address)) {
        found.add(peer);
      }
    }
    return found;
  }

  public Collection<Peer> all() {
    return byTarget.values();
  }

  /** Leaves out a bare address once the application has used it under a name. */
  public Collection<Peer> list() {
    List<Peer> peers = new ArrayList<>(byTarget.values());
    peers.removeIf(peer -> !peer.isUsed && isKnownOtherwise(peer));
    return peers;
  }

  private boolean isKnownOtherwise(Peer bare) {
    for (InetAddress address : bare.addresses) {
      if (!usedAt(address, bare.port).isEmpty()
          || ofTheAgent.contains(new InetSocketAddress(address, bare.port))) {
        return true;
      }
    }
    return false;
  }

  /** Whether the JVM has had more peers than are kept. */
  public boolean hasLeftSomeOut() {
    return hasLeftSomeOut;
  }

  /**
   * Is called once a second. A full table drops its least used peers, to have room for new ones.
   */
  public void tick() {
    if (hasJustBegun) {
      hasJustBegun = false;
      noteOpenConnections(true); // Some may have been opened while the sockets were being woven.
    }
    if (byTarget.size() >= most) {
      Map<String, Long> uses = new HashMap<>();
      byTarget.forEach((name, peer) -> uses.put(name, peer.connects.sum() + peer.bytesSent.sum()));
      uses.entrySet().stream()
          .sorted(Comparator.comparing(Map.Entry::getValue))
          .limit(most / 10 + 1)
          .forEach(least -> drop(least.getKey()));
      hasLeftSomeOut = true;
    }
    for (Peer peer : byTarget.values()) {
      peer.tick();
    }
  }

  private void drop(String target) {
    Peer peer = byTarget.remove(target);
    if (peer != null) {
      peer.isDropped = true;
    }
  }

  /** Forgets everything, as the agent is detached. */
  public void clear() {
    endWatching();
    byTarget.keySet().forEach(this::drop);
    ofTheAgent.clear();
    hasLeftSomeOut = false;
  }
}
