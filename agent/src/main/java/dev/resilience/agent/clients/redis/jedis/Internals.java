package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.redis.StaleKeys;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Closing;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.io.FilterInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Jedis;

/** The private parts of a Jedis connection, and those that differ between versions. */
final class Internals {
  final PrivateField<Socket> socket = new PrivateField<>(Connection.class, "socket");
  final PrivateField<OutputStream> output = new PrivateField<>(Connection.class, "outputStream");
  final PrivateField<InputStream> input = new PrivateField<>(Connection.class, "inputStream");
  final PrivateField<Boolean> broken = new PrivateField<>(Connection.class, "broken");

  /** The stream below the connection's buffered input. */
  final PrivateField<InputStream> source = new PrivateField<>(FilterInputStream.class, "in");

  final StaleKeys staleKeys = new StaleKeys();

  final int parametersOfSendCommand = JedisRequest.parameterCount();

  /** It is set before the first command is written. */
  volatile @Nullable WovenMethod sendCommand;

  private final PrivateField<Integer> buffered = new PrivateField<>(output.type(), "count");

  /** Only Jedis 2 counts the replies that are still to come. */
  private final @Nullable PrivateField<Integer> pipelined =
      PrivateField.ifAny(Connection.class, "pipelinedCommands");

  private final MethodHandle connect;
  private final MethodHandle readReply;
  private final MethodHandle newOutput;
  private final MethodHandle newInput;

  Internals() throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = Access.lookup();
    Class<?> type = Connection.class;
    connect = lookup.findSpecial(type, "connect", MethodType.methodType(void.class), type);
    readReply =
        lookup.findVirtual(
            type, "readProtocolWithCheckingBroken", MethodType.methodType(Object.class));
    newOutput =
        lookup.findConstructor(
            output.type(), MethodType.methodType(void.class, OutputStream.class));
    newInput =
        lookup.findConstructor(input.type(), MethodType.methodType(void.class, InputStream.class));
  }

  /** Returns the getter that leads from the argument of a pool's method to its connection. */
  static MethodHandle connectionOfPooled(Site site) throws ReflectiveOperationException {
    Class<?> pooled = site.methodType().parameterType(0);
    MethodHandle getter = Access.lookup().unreflect(pooled.getMethod("getObject"));
    if (site.className.endsWith(".JedisFactory")) {
      MethodHandle client = Access.lookup().unreflect(Jedis.class.getMethod("getClient"));
      getter =
          MethodHandles.filterReturnValue(getter, client.asType(MethodType.genericMethodType(1)));
    }
    return getter.asType(MethodType.genericMethodType(1));
  }

  /** The host as the application named it. It is null for a Unix socket, for one. */
  @Nullable InetSocketAddress addressOf(Connection connection) {
    Object address =
        parametersOfSendCommand > 1
            ? connection
            : Fields.get(Fields.read(connection, "socketFactory"), "getHostAndPort");
    Object host = Fields.get(address, "getHost");
    Object port = Fields.get(address, "getPort");
    if (host instanceof String && port instanceof Integer && (char) (int) port == (int) port) {
      return InetSocketAddress.createUnresolved((String) host, (Integer) port);
    }
    Socket open = socket.get(connection);
    Object peer = open == null ? null : open.getRemoteSocketAddress();
    return peer instanceof InetSocketAddress ? (InetSocketAddress) peer : null;
  }

  /** Opens the socket, without the login that a subclass may add. */
  void connect(Connection connection) {
    call(connect, connection);
  }

  void readReply(Connection connection) {
    call(readReply, connection);
  }

  /** Has the connection use this socket from now on. */
  void install(Connection connection, PostponedSocket postponed) {
    socket.set(connection, postponed);
    output.set(connection, (OutputStream) call(newOutput, postponed.getOutputStream()));
    input.set(connection, (InputStream) call(newInput, postponed.getInputStream()));
    broken.set(connection, false);
  }

  int bytesInBuffer(Connection connection) {
    return buffered.require(output.require(connection));
  }

  /** Forgets the commands that have been written into the buffer. */
  void emptyBuffer(Connection connection) {
    OutputStream buffer = output.get(connection);
    if (buffer != null) {
      buffered.set(buffer, 0);
    }
    if (pipelined != null) {
      pipelined.set(connection, 0);
    }
  }

  /** Closes the socket without sending what is in the buffer. A pool then drops the connection. */
  void breakOff(Connection connection) {
    emptyBuffer(connection);
    broken.set(connection, true);
    Closing.closeQuietly(socket.get(connection));
  }

  /**
   * Has a subscription's listener forget its connection, and returns whether it could. The reply to
   * its later {@code unsubscribe} would be read by the connection's next command.
   */
  static boolean detach(Class<?> listenerType, Object listener) {
    // The listener's own class is the application's, and may have fields of the same names.
    PrivateField<Object> authenticator = PrivateField.inherited(listenerType, "authenticator");
    Object holder = authenticator == null ? listener : authenticator.require(listener);
    PrivateField<Object> connection =
        PrivateField.inherited(authenticator == null ? listenerType : holder.getClass(), "client");
    PrivateField<Object> channels = PrivateField.inherited(listenerType, "subscribedChannels");
    if (connection == null || channels == null) {
      return false;
    }
    connection.set(holder, null);
    channels.set(listener, 0);
    return true;
  }

  private static Object call(MethodHandle method, Object argument) {
    try {
      return method.invoke(argument);
    } catch (Throwable thrown) {
      throw Causes.unchecked(thrown);
    }
  }

  /** Jedis 2 has a field where later versions have a method. */
  static byte[] spelling(Object name) {
    Object raw = Fields.read(name, "raw");
    return (byte[])
        Objects.requireNonNull(raw instanceof byte[] ? raw : Fields.call(name, "getRaw"));
  }

  static @Nullable Class<?> classIfAny(String name) {
    try {
      return Class.forName("redis.clients.jedis." + name, false, Connection.class.getClassLoader());
    } catch (ClassNotFoundException older) {
      return null;
    }
  }
}
