package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.protocols.redis.CommandName;
import dev.resilience.agent.protocols.redis.RedisRequest;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the arguments of {@code sendCommand}. A connection reuses one for all its commands. */
final class JedisRequest extends RedisRequest {
  private static final byte[][] NONE = {};
  private static final byte[] EMPTY = {};

  /** The framing of one argument takes no more than this. */
  private static final int FRAMING_BYTES = 16;

  private final Internals jedis;
  private @Nullable CommandName command;
  private @Nullable Object @Nullable [] sent;
  private @Nullable List<Object> parts;
  private byte[][] arguments = NONE;

  JedisRequest(Internals jedis) {
    this.jedis = jedis;
  }

  void read(@Nullable Object[] ofSendCommand) {
    sent = ofSendCommand;
    Object first = Objects.requireNonNull(ofSendCommand[0]);
    parts = jedis.partsOf(first);
    command = jedis.names.of(parts == null ? first : parts.get(0));
    if (parts == null && ofSendCommand[1] != null) {
      arguments = (byte[][]) ofSendCommand[1];
    }
  }

  /** Lets go of the application's data. */
  void clear() {
    sent = null;
    parts = null;
    arguments = NONE;
  }

  /** The arguments with which {@code sendCommand} writes this command again. */
  @Nullable Object[] ofSendCommand() {
    return Objects.requireNonNull(sent);
  }

  /** An upper bound of the command's length on the wire. */
  long size() {
    long size = command().name.length() + 2L * FRAMING_BYTES;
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
    return parts == null ? arguments.length : parts.size() - 1;
  }

  /** Jedis refuses a null argument by itself, in its own way. */
  @Override
  public byte[] argument(int index) {
    byte[] bytes = parts == null ? arguments[index] : jedis.bytesOf(parts.get(index + 1));
    return bytes == null ? EMPTY : bytes;
  }
}
