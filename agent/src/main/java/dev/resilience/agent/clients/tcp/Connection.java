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
import dev.resilience.agent.weave.WeakIdentityMap;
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
  /** The key is the socket's {@link SocketImpl}, or its channel. */
  static final WeakIdentityMap<Object, Connection> FOLLOWED = new WeakIdentityMap<>();

  private final InetSocketAddress address;

  /** Is null if the table of peers had no room. Rules apply all the same. */
  final @Nullable Peer peer;

  /** These tokens add a method's result to the peer's bytes. They have no state, and are reused. */
  final @Nullable ResilienceCall countsSent;

  final @Nullable ResilienceCall countsReceived;

  /** The id of the thread that has written last; 0 before the first write. */
  long lastWriter;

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
    return FOLLOWED.putIfAbsent(socket, connection);
  }

  /** Is for a connection whose peer was dropped from a full table, or at a detach. */
  @Nullable Connection followAnew(Object socket, ActiveRules rules) {
    FOLLOWED.remove(socket);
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

  /** Returns the guards of {@code tcp} rules. It is called on a thread that uses the connection. */
  Route route(ActiveRules rules) {
    if (rules.of(Kinds.TCP).isEmpty()) {
      return Route.NONE;
    }
    Routes known = routes;
    if (known == null || known.rules != rules) {
      String host = Peers.hostOf(address);
      String target = Peers.targetOf(address);
      String digits = address.isUnresolved() ? host : Peers.digitsOf(address.getAddress());
      int port = address.getPort();
      List<ActiveRule> matching =
          rules.matching(
              Kinds.TCP, each -> each.matches(host, port, "") || each.matches(digits, port, ""));
      if (!matching.isEmpty() && ClientOnStack.find().isToBeLeftAlone(rules, target)) {
        matching = Collections.emptyList();
      }
      known = new Routes(rules, matching, target);
      routes = known;
    }
    return known.route();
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
