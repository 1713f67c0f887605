package dev.resilience.agent.clients.smtp;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.ServerCall;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.kind.Kinds;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.net.Socket;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Reads and closes the transports of one copy of the library, and makes its exceptions. */
final class Transports {
  /** What the agent knows of one transport. The transport's monitor guards it. */
  static final class State {
    /** Whether the application opened the socket, so that nobody else can open another. */
    boolean hasGivenSocket;

    /**
     * Whether a stop has closed the socket, and the application has not connected or closed since.
     */
    boolean wasStopped;

    /** Whether that happened during a send, after which the application may just send the next. */
    boolean wasStoppedInSend;

    long usedAt = Long.MIN_VALUE;
  }

  private static final WeakIdentityMap<Object, State> STATES = new WeakIdentityMap<>();

  final Site site;
  private final PrivateField<Socket> socket;
  private final PrivateField<String> protocol;
  private final PrivateField<Integer> defaultPort;
  private final PrivateField<Integer> lastReply;
  private final MethodHandle closeConnection;
  private final Class<?> exception;
  private final MethodHandle newException;

  Transports(Site site) throws ReflectiveOperationException {
    this.site = site;
    Class<?> type = site.type();
    socket = new PrivateField<>(type, "serverSocket");
    protocol = new PrivateField<>(type, "name");
    defaultPort = new PrivateField<>(type, "defaultPort");
    lastReply = new PrivateField<>(type, "lastReturnCode");
    closeConnection =
        Access.lookup().findVirtual(type, "closeConnection", MethodType.methodType(void.class));
    exception = type.getMethod("close").getExceptionTypes()[0];
    newException =
        Access.lookup()
            .findConstructor(
                exception, MethodType.methodType(void.class, String.class, Exception.class));
  }

  static State stateOf(Object transport) {
    State known = STATES.get(transport);
    return known != null ? known : STATES.putIfAbsent(transport, new State());
  }

  boolean hasSocket(Object transport) {
    return socket.get(transport) != null;
  }

  /** Has the library forget a socket that a stop has closed. */
  void disconnectIfStopped(Object transport, State state) {
    Socket own = state.wasStopped ? socket.get(transport) : null;
    if (own != null && own.isClosed()) {
      disconnect(transport);
    }
  }

  /** The code of the server's last reply, which is -1 if the server closed the connection. */
  int lastReply(Object transport) {
    return lastReply.require(transport);
  }

  /** Reads a property such as {@code mail.smtp.port}, which need not be a string. */
  @Nullable String property(Object transport, String name) {
    Properties all = (Properties) Fields.get(Fields.read(transport, "session"), "getProperties");
    String key = "mail." + protocol.get(transport) + "." + name;
    return all == null ? null : Objects.toString(all.get(key), all.getProperty(key));
  }

  /** Fills in a missing host or port as the library does. */
  Route route(Object transport, @Nullable Object host, @Nullable Object givenPort) {
    int port = givenPort == null ? -1 : (Integer) givenPort;
    if (port == -1) {
      try {
        port = Integer.parseInt(property(transport, "port"));
      } catch (NumberFormatException absentOrWrong) {
        port = -1;
      }
    }
    return ServerCall.route(
        site,
        Kinds.SMTP,
        host == null || host.equals("") ? "localhost" : (String) host,
        port == -1 ? defaultPort.require(transport) : port);
  }

  /** Finds the guards of a transport that is connected, perhaps since before the agent came. */
  Route route(Object transport) {
    Object url = Fields.read(transport, "url");
    return route(transport, Fields.get(url, "getHost"), Fields.get(url, "getPort"));
  }

  /** Drops the connection without a word to the server. Old versions keep a broken one. */
  void disconnect(Object transport) {
    try {
      closeConnection.invoke(transport);
    } catch (Throwable alreadyBroken) {
      // The library forgets the socket all the same.
    }
  }

  boolean isMessagingException(Class<?> type) {
    return exception.isAssignableFrom(type);
  }

  Throwable messagingException(String message, IOException cause) {
    try {
      return (Throwable) newException.invoke(message, cause);
    } catch (Throwable outOfMemory) {
      return outOfMemory;
    }
  }
}
