package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.redis.CommandNames;
import dev.resilience.agent.protocols.redis.StaleKeys;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;

/** The private parts of a Jedis connection, and those that differ between versions. */
final class Internals {
  final PrivateField<Socket> socket = new PrivateField<>(Connection.class, "socket");
  final PrivateField<OutputStream> output = new PrivateField<>(Connection.class, "outputStream");
  final PrivateField<InputStream> input = new PrivateField<>(Connection.class, "inputStream");
  final PrivateField<Boolean> broken = new PrivateField<>(Connection.class, "broken");

  /** The stream below the connection's buffered input. */
  final PrivateField<InputStream> source = new PrivateField<>(FilterInputStream.class, "in");

  final CommandNames<Object> names = new CommandNames<>(Internals::spelling, Connection.class);
  final AcceptedSetups acceptedSetups = new AcceptedSetups();
  final StaleKeys staleKeys = new StaleKeys();

  private final PrivateField<Integer> buffered = new PrivateField<>(output.type(), "count");

  /** Only Jedis 2 counts the replies that are still to come. */
  private final @Nullable PrivateField<Integer> pipelined =
      PrivateField.ifAny(Connection.class, "pipelinedCommands");

  /** Both are null before Jedis 4, which has one object for a command and its arguments. */
  private final @Nullable PrivateField<List<Object>> parts;

  private final @Nullable MethodHandle bytesOfPart;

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
    Class<?> arguments = classIfAny("CommandArguments");
    parts = arguments == null ? null : new PrivateField<>(arguments, "args");
    bytesOfPart =
        arguments == null
            ? null
            : lookup
                .findVirtual(
                    classIfAny("args.Rawable"), "getRaw", MethodType.methodType(byte[].class))
                .asType(MethodType.methodType(byte[].class, Object.class));
  }

  /** Whether this is the overload of {@code sendCommand} that all the others lead to. */
  boolean isSender(Site site) {
    return site.methodType().parameterCount() == (parts == null ? 2 : 1);
  }

  /** The command's name and then its arguments, or null before Jedis 4. */
  @Nullable List<Object> partsOf(Object commandArguments) {
    return parts == null ? null : parts.require(commandArguments);
  }

  byte[] bytesOf(Object part) {
    try {
      return (byte[]) Objects.requireNonNull(bytesOfPart).invokeExact(part);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** The host as the application named it. It is null for a Unix socket, for one. */
  @Nullable InetSocketAddress addressOf(Connection connection) {
    Object address =
        parts == null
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
    closeQuietly(socket.get(connection));
  }

  static void closeQuietly(@Nullable Socket socket) {
    try {
      if (socket != null) {
        socket.close();
      }
    } catch (IOException alreadyBroken) {
      // The socket is of no more use either way.
    }
  }

  /** Jedis declares no checked exception, so none can come. */
  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error) {
      throw (Error) thrown;
    }
    return thrown instanceof RuntimeException
        ? (RuntimeException) thrown
        : new IllegalStateException(thrown);
  }

  private static Object call(MethodHandle method, Object argument) {
    try {
      return method.invoke(argument);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** Jedis 2 has a field where later versions have a method. */
  private static byte[] spelling(Object name) {
    Object raw = Fields.read(name, "raw");
    return (byte[])
        Objects.requireNonNull(raw instanceof byte[] ? raw : Fields.call(name, "getRaw"));
  }

  private static @Nullable Class<?> classIfAny(String name) {
    try {
      return Class.forName("redis.clients.jedis." + name, false, Connection.class.getClassLoader());
    } catch (ClassNotFoundException older) {
      return null;
    }
  }
}
