package dev.resilience.agent.clients.addresses;

import dev.resilience.agent.clients.Client;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.protocols.addresses.HungAddresses;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.net.InetAddress;
import java.net.SocketException;
import java.nio.channels.SocketChannel;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The places where a name is looked up, and where a connect begins or ends. */
public final class Addresses implements Client {

  @Override
  public boolean isNeeded(ActiveRules rules) {
    return rules.stopsCalls;
  }

  @Override
  public List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    String channel = "sun.nio.ch.SocketChannelImpl";
    return Collections.singletonList(
        new NamedMethods("timeouts of connects")
            .add("java.net.InetAddress", site -> new LookUp(), "getAllByName(Ljava/lang/String;)")
            .add("java.net.Socket", Addresses::socketConnects, "connect(Ljava/net/SocketAddress;I)")
            .add(channel, Addresses::channelConnects, "connect", "blockingConnect")
            .add(channel, site -> (ReceiverAdapter) Addresses::finishConnect, "finishConnect")
            // OkHttp may have a resolver of the application's.
            .add(
                "okhttp3.internal.connection.RouteSelector",
                Addresses::okHttpLooksUp,
                "resetNextInetSocketAddress")
            // Reactor Netty has a resolver of its own, and on Linux sockets of its own.
            .add(
                "reactor.netty.transport.TransportConnector",
                Addresses::nettyConnects,
                "doConnect"));
  }

  /** The JDK's HttpClient looks its host up for every request, so this takes no arguments. */
  private static final class LookUp implements Adapter {
    @Override
    public boolean wantsArguments() {
      return false;
    }

    @Override
    public @Nullable ResilienceCall enter(
        @Nullable Object none, @Nullable Object @Nullable [] arguments) {
      return HungAddresses.areAny()
          ? new Returning(found -> HungAddresses.bestFirst((InetAddress[]) found))
          : null;
    }
  }

  /** Sorts the addresses once the route selector has looked them up. */
  private static ReceiverAdapter okHttpLooksUp(Site site) {
    PrivateField<List<?>> found = PrivateField.ifAny(site.type(), "inetSocketAddresses");
    return selector ->
        found == null
            ? null
            : new OnExit(
                null,
                (none, thrown) ->
                    found.set(selector, HungAddresses.inTurn(found.require(selector))));
  }

  private static InstanceAdapter socketConnects(Site site) {
    return (socket, arguments) ->
        Connect.ofSocket(
            site.rulebook.environment,
            arguments[0],
            (Integer) Objects.requireNonNull(arguments[1]));
  }

  private static InstanceAdapter channelConnects(Site site) {
    return (receiver, arguments) -> {
      SocketChannel channel = (SocketChannel) receiver;
      Object peer = arguments[0];
      if (channel.isBlocking()) {
        return new Connect(peer);
      }
      follow(site.rulebook.environment, peer, channel::isConnectionPending, channel::isConnected);
      return null;
    };
  }

  private static @Nullable ResilienceCall finishConnect(Object channel) {
    if (!HungAddresses.areAny()) {
      return null;
    }
    Object peer = Fields.read(channel, "remoteAddress");
    ResilienceCall token =
        new OnExit(
            null,
            (connected, thrown) -> {
              if (Boolean.TRUE.equals(connected)) {
                HungAddresses.answered(peer);
              } else if (thrown instanceof SocketException) {
                HungAddresses.refused(peer);
              }
            });
    token.wantsResult = true;
    return token;
  }

  /**
   * The arguments are the addresses, a local address, a promise, and the index of the one to try.
   */
  private static Adapter nettyConnects(Site site) {
    return (none, arguments) -> {
      if (arguments == null
          || arguments.length != 4
          || !(arguments[0] instanceof List)
          || ((List<?>) arguments[0]).size() < 2) {
        return null;
      }
      int index = (Integer) Objects.requireNonNull(arguments[3]);
      List<?> given = (List<?>) arguments[0];
      List<?> ordered = index == 0 ? HungAddresses.hungLast(given) : given;
      Object channel = Fields.read(arguments[2], "channel");
      BooleanSupplier connected = () -> Boolean.TRUE.equals(Fields.get(channel, "isActive"));
      follow(
          site.rulebook.environment,
          ordered.get(index),
          () -> Boolean.TRUE.equals(Fields.get(channel, "isOpen")) && !connected.getAsBoolean(),
          connected);
      ResilienceCall token = new Returning(UnaryOperator.identity());
      token.replacements = new Object[] {ordered, arguments[1], arguments[2], index};
      return token;
    };
  }

  /** A client that does not block may leave a connect pending long after its call has timed out. */
  private static void follow(
      Environment environment,
      @Nullable Object peer,
      BooleanSupplier pending,
      BooleanSupplier connected) {
    Future<?> unused =
        environment.schedule(
            HungAddresses.PATIENCE_NANOS,
            () -> {
              if (pending.getAsBoolean()) {
                HungAddresses.hung(peer);
                follow(environment, peer, pending, connected);
              } else if (connected.getAsBoolean()) {
                HungAddresses.answered(peer);
              }
            });
  }
}
