package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.peers.Coverage;
import dev.resilience.agent.peers.Peer;
import dev.resilience.agent.peers.Protocols;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.CallPattern;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import java.net.SocketImpl;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what one connection is, from the stack as it opens and from its first write, and
 * whether it passes a rule by. It keeps none of the bytes.
 */
final class Examination {
  private final Peer peer;
  private final ClientOnStack opener = ClientOnStack.find();

  /** Is made on the thread that connects, or that is the first to use an earlier connection. */
  Examination(Peer peer, Object socket, ActiveRules rules) {
    this.peer = peer;
    noteClient(peer, opener);
    // A channel may change its mode after it has connected, so its first write decides.
    if (socket instanceof SocketImpl) {
      peer.usesBlockingSockets = true;
    } else if (!Connection.blocks(socket)) {
      peer.usesOtherSockets = true;
    }
    boolean showsWrites = socket instanceof SocketImpl || socket instanceof SocketChannel;
    if (!showsWrites && (!peer.hasSupportedClient || peer.unsupportedClient != null)) {
      String protocol = peer.protocol != null ? peer.protocol : Protocols.ofPort(peer.port);
      noteRuleFor(rules, Coverage.kindOf(protocol), peer.target, false);
    }
  }

  static void noteClient(Peer peer, ClientOnStack client) {
    if (client.protocol != null) {
      peer.protocol = client.protocol;
      if (client.isSupported) {
        peer.hasSupportedClient = true;
      } else {
        peer.unsupportedClient = client.className;
      }
    }
  }

  /** Takes the arguments of the connection's first write. Returns false if that is empty. */
  boolean finish(
      ActiveRules rules, @Nullable Object[] arguments, boolean blocks, boolean hasTcpGuard) {
    String bytes = firstBytes(arguments);
    if (bytes.isEmpty()) {
      return false;
    }
    if (blocks) {
      peer.usesBlockingSockets = true;
    } else {
      peer.usesOtherSockets = true;
    }
    ClientOnStack client = opener.protocol != null ? opener : ClientOnStack.find();
    noteClient(peer, client);
    if (client.isSupported || Connection.isInsideAnotherKind(CallStack.current())) {
      return true;
    }
    String protocol = client.protocol != null ? client.protocol : Protocols.ofFirstBytes(bytes);
    boolean isOnlyEncrypted = Protocols.TLS.equals(protocol);
    if (isOnlyEncrypted && Protocols.ofPort(peer.port) != null) {
      protocol = Protocols.ofPort(peer.port);
      isOnlyEncrypted = false;
    }
    if (protocol != null && peer.protocol == null) {
      peer.protocol = protocol;
    }
    if (blocks) {
      peer.unsupportedClient = client.className;
    } else if (peer.hasSupportedClient && peer.unsupportedClient == null) {
      return true; // An event loop writes for the client that was seen on the caller's thread.
    }
    Kind<?> kind = isOnlyEncrypted ? Kinds.HTTP : Coverage.kindOf(protocol);
    if (!hasTcpGuard) {
      String call = kind == Kinds.HTTP ? Protocols.httpPattern(bytes, peer.target) : peer.target;
      noteRuleFor(rules, kind, call, isOnlyEncrypted);
    }
    return true;
  }

  /** Netty's native sockets show no bytes, so the names of a channel's handlers stand in. */
  void finishNative(ActiveRules rules, String handlers) {
    if (handlers.contains("HttpClientCodec") || handlers.contains("HttpRequestEncoder")) {
      peer.protocol = peer.protocol != null ? peer.protocol : Kinds.HTTP.key;
      if (!peer.hasSupportedClient || peer.unsupportedClient != null) {
        noteRuleFor(rules, Kinds.HTTP, peer.target, false);
      }
    }
  }

  /**
   * Notes the rule that appears to cover a call.
   *
   * @param isGuess whether the kind is so uncertain that only a rule which names the host counts
   */
  private void noteRuleFor(
      ActiveRules rules, @Nullable Kind<?> kind, String call, boolean isGuess) {
    List<Rule> met = kind == null ? Collections.emptyList() : Coverage.rulesFor(rules, kind, call);
    Rule last = met.isEmpty() ? null : met.get(met.size() - 1);
    if (last != null && last.mode != Rule.Mode.OFF && (!isGuess || namesHost(last))) {
      peer.rulePassedBy = last;
    }
  }

  private boolean namesHost(Rule rule) {
    for (CallPattern pattern : rule.selector.patterns) {
      if (peer.host.equals(pattern.exactName())) {
        return true;
      }
    }
    return false;
  }

  /** Leaves a buffer's position alone. Bad arguments give no bytes, and the JDK refuses them. */
  private static String firstBytes(@Nullable Object[] arguments) {
    ByteBuffer buffer;
    try {
      Object data = Objects.requireNonNull(arguments[0]);
      if (data instanceof ByteBuffer) {
        buffer = (ByteBuffer) data;
      } else {
        int offset = (Integer) Objects.requireNonNull(arguments[1]);
        int length = (Integer) Objects.requireNonNull(arguments[2]);
        buffer =
            data instanceof byte[]
                ? ByteBuffer.wrap((byte[]) data, offset, length)
                : Objects.requireNonNull(((ByteBuffer[]) data)[offset]);
      }
    } catch (NullPointerException | IndexOutOfBoundsException bad) {
      return "";
    }
    char[] bytes = new char[Math.min(buffer.remaining(), Protocols.BYTES_NEEDED)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (char) (buffer.get(buffer.position() + i) & 0xff);
    }
    return new String(bytes);
  }
}
