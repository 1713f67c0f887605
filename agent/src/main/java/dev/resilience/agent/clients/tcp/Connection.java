package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.clients.servlet.ServedRequest;
import dev.resilience.agent.peers.Peer;
import dev.resilience.agent.peers.Peers;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.ApplicationCode;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Routes;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.spi.Stopping;
import dev.resilience.rules.kind.Kinds;
import java.net.InetSocketAddress;
import java.net.SocketImpl;
import java.nio.channels.SocketChannel;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * An outgoing connection that no call of another kind has opened. Its fields have no lock: threads
 * that share a connection take turns by their own means, and a race costs only a second look.
 */
final class Connection {
  private final InetSocketAddress address;

  /** Is null if the table of peers had no room. Rules apply all the same. */
  final @Nullable Peer peer;

  /** These tokens add a method's result to the peer's bytes. They have no state, and are reused. */
  final @Nullable ResilienceCall countsSent;

  final @Nullable ResilienceCall countsReceived;

  /** The id of the thread that has written last; 0 before the first write. */
  long lastWriter;

  /** Whether no reply has begun since that write. */
  boolean isUnanswered;

  /** The id of the thread that has connected under a rule, until the first read; else 0. */
  long opener;

  /**
   * Whether another kind's rule covers the client, and knows which of its waits are by design.
   * {@link #route} finds that out. Such a connection is followed if it is older than that rule.
   */
  boolean hasRuleOfItsOwnKind;

  /** Is set from a probe's connect until the first wait for a reply. */
  @Nullable Probe probe;

  /** Is null for a connection that is not examined, and after its first write. */
  @Nullable Examination examination;

  private @Nullable Routes routes;

  private Connection(InetSocketAddress address, @Nullable Peer peer) {
    this.address = address;
    this.peer = peer;
    countsSent = peer == null ? null : new CountsBytes(peer.bytesSent);
    countsReceived = peer == null ? null : new CountsBytes(peer.bytesReceived);
  }

  /** Begins to follow a socket, unless it is in use by a call of another kind. */
  static @Nullable Connection follow(
      Object socket, InetSocketAddress address, @Nullable Peer peer, ActiveRules rules) {
    if (isInsideAnotherKind(CallStack.current())) {
      if (peer != null && peer.protocol == null && peer.takeExamination()) {
        peer.protocol = ClientOnStack.find().protocol;
      }
      return null;
    }
    Connection connection = new Connection(address, peer);
    if (peer != null && peer.takeExamination()) {
      connection.examination = new Examination(peer, socket, rules);
    }
    return FollowedSockets.add(socket, connection);
  }

  /** Begins to follow a connection that was opened before the watch began, at its first use. */
  static @Nullable Connection followEarlier(
      Object socket, @Nullable Object remote, ActiveRules rules) {
    if (!(remote instanceof InetSocketAddress) || isAgentsOwn(CallStack.current())) {
      return null;
    }
    InetSocketAddress address = (InetSocketAddress) remote;
    return follow(socket, address, Peers.ALL.use(address), rules);
  }

  /** Finds a new peer for a connection whose own was dropped from a full table, or at a detach. */
  @Nullable Connection followAnew(Object socket, ActiveRules rules) {
    FollowedSockets.remove(socket);
    return follow(socket, address, Peers.ALL.use(address), rules);
  }

  static boolean blocks(Object socket) {
    return socket instanceof SocketImpl
        || (socket instanceof SocketChannel && ((SocketChannel) socket).isBlocking());
  }

  /** The agent's abort of a statement opens a connection too. */
  static boolean isAgentsOwn(CallStack stack) {
    return stack.isInOwnCall() || Stopping.get().isInAbort();
  }

  /** A guarded method or inbound request is the application's code, and makes calls of any kind. */
  static boolean isInsideAnotherKind(CallStack stack) {
    Stoppable work = stack.enclosing(Stoppable.class);
    return work != null && !(work instanceof ApplicationCode) && !(work instanceof ServedRequest);
  }

  void sampleCaller() {
    if (peer != null) {
      peer.callers.onCall(null);
    }
  }

  /** Has the current thread's next reads count as waits for a reply. */
  void expectReply() {
    lastWriter = Thread.currentThread().getId();
    isUnanswered = true;
  }

  /** Is called at each read: whether it waits for a reply, or for a greeting that is due. */
  boolean awaitsServer() {
    long thread = Thread.currentThread().getId();
    if (opener == thread) {
      opener = 0;
      // A client may inherit its connect from a general class, so only a read shows its protocol.
      if (lastWriter == 0 && ClientOnStack.find().isGreeted()) {
        expectReply();
      }
    }
    return lastWriter == thread;
  }

  /** Returns the guards of {@code tcp} rules. It is called on a thread that uses the connection. */
  Route route(ActiveRules rules) {
    Routes known = routes;
    if (known == null || known.rules != rules) {
      known = findRoutes(rules);
      routes = known;
    }
    return known.route();
  }

  private Routes findRoutes(ActiveRules rules) {
    List<ActiveRule> matching = rules.of(Kinds.TCP);
    if (matching.isEmpty()) {
      return new Routes(rules, matching, "");
    }
    String host = Peers.hostOf(address);
    String target = peer != null ? peer.target : Peers.targetOf(address);
    String digits = address.isUnresolved() ? host : Peers.digitsOf(address.getAddress());
    int port = address.getPort();
    matching =
        rules.matching(
            Kinds.TCP, each -> each.matches(host, port, "") || each.matches(digits, port, ""));
    if (!matching.isEmpty()) {
      ClientOnStack client = ClientOnStack.find();
      hasRuleOfItsOwnKind = client.hasRuleOfItsOwnKind(rules, target);
      if (client.isToBeLeftAlone(rules, target)) {
        matching = Collections.emptyList();
      }
    }
    return new Routes(rules, matching, target);
  }

  private static final class CountsBytes extends ResilienceCall {
    private final LongAdder bytes;

    CountsBytes(LongAdder bytes) {
      this.bytes = bytes;
      wantsResult = true;
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      count(bytes, result);
      return KEEP;
    }
  }

  /** Adds the result of a read or a write, which is -1 at the end of the stream. */
  static void count(LongAdder bytes, @Nullable Object result) {
    if (result instanceof Number && ((Number) result).longValue() > 0) {
      bytes.add(((Number) result).longValue());
    }
  }
}
