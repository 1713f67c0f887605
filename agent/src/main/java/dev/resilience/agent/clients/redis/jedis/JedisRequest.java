package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.redis.CommandName;
import dev.resilience.agent.protocols.redis.CommandNames;
import dev.resilience.agent.protocols.redis.RedisRequest;
import dev.resilience.agent.runtime.Causes;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/**
 * Reads the arguments of {@code sendCommand}. Those are a name and an array up to Jedis 3, and from
 * Jedis 4 one object with a list of parts, of which the first is the name.
 */
final class JedisRequest extends RedisRequest {
  private static final byte[] EMPTY = {};

  private static final CommandNames<Object> NAMES =
      new CommandNames<>(Internals::spelling, Protocol.Command.class);

  /** The framing of one argument takes no more than this. */
  private static final int FRAMING_BYTES = 16;

  /**
   * Both are null before Jedis 4. They are static, since the JVM inlines only a constant handle and
   * each copy of Jedis has its own copy of this class.
   */
  private static final @Nullable MethodHandle PARTS;

  private static final @Nullable MethodHandle BYTES_OF_PART;

  static {
    Class<?> arguments = Internals.classIfAny("CommandArguments");
    Class<?> part = Internals.classIfAny("args.Rawable");
    try {
      PARTS =
          arguments == null
              ? null
              : Access.lookup()
                  .unreflectGetter(arguments.getDeclaredField("args"))
                  .asType(MethodType.methodType(List.class, Object.class));
      BYTES_OF_PART =
          arguments == null
              ? null
              : Access.lookup()
                  .findVirtual(part, "getRaw", MethodType.methodType(byte[].class))
                  .asType(MethodType.methodType(byte[].class, Object.class));
    } catch (ReflectiveOperationException unknownVersion) {
      throw new LinkageError(unknownVersion.toString(), unknownVersion);
    }
  }

  private @Nullable CommandName command;
  private @Nullable Object @Nullable [] sent;

  /** The number of parameters of that overload of {@code sendCommand} to which the others lead. */
  static int parameterCount() {
    return PARTS == null ? 2 : 1;
  }

  void read(@Nullable Object[] ofSendCommand) {
    sent = ofSendCommand;
    command = NAMES.of(PARTS == null ? Objects.requireNonNull(ofSendCommand[0]) : parts().get(0));
  }

  /** Lets go of the application's data. */
  void clear() {
    sent = null;
  }

  /** The arguments with which {@code sendCommand} writes this command again. */
  @Nullable Object[] ofSendCommand() {
    return Objects.requireNonNull(sent);
  }

  /** An upper bound of the command's length on the wire. */
  long size() {
    long size = command().length + 2L * FRAMING_BYTES;
    for (int i = count() - 1; i >= 0; i--) {
      size += argument(i).length + FRAMING_BYTES;
    }
    return size;
  }

  @Override
  public CommandName command() {
    return Objects.requireNonNull(command);
  }

  @Override
  public int count() {
    if (sent == null) {
      return 0;
    }
    if (PARTS != null) {
      return parts().size() - 1;
    }
    byte[][] arguments = (byte[][]) sent[1];
    return arguments == null ? 0 : arguments.length;
  }

  /** Jedis refuses a null argument by itself, in its own way. */
  @Override
  public byte[] argument(int index) {
    byte[] bytes =
        PARTS == null
            ? ((byte[][]) Objects.requireNonNull(ofSendCommand()[1]))[index]
            : bytesOf(parts().get(index + 1));
    return bytes == null ? EMPTY : bytes;
  }

  private List<?> parts() {
    try {
      return (List<?>) Objects.requireNonNull(PARTS).invokeExact(ofSendCommand()[0]);
    } catch (Throwable thrown) {
      throw Causes.unchecked(thrown);
    }
  }

  private static byte[] bytesOf(Object part) {
    try {
      return (byte[]) Objects.requireNonNull(BYTES_OF_PART).invokeExact(part);
    } catch (Throwable thrown) {
      throw Causes.unchecked(thrown);
    }
  }
}
