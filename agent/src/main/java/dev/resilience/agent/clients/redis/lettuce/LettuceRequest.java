package dev.resilience.agent.clients.redis.lettuce;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.agent.protocols.redis.CommandName;
import dev.resilience.agent.protocols.redis.RedisRequest;
import dev.resilience.agent.weave.Fields;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.RedisCommand;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Reads a Lettuce command. Only the arguments that are asked for are encoded. */
final class LettuceRequest extends RedisRequest {
  final RedisCommand<?, ?, ?> written;
  private final Internals lettuce;
  private final CommandName command;

  LettuceRequest(Internals lettuce, RedisCommand<?, ?, ?> written) {
    this.lettuce = lettuce;
    this.written = written;
    command = lettuce.names.of(written.getType());
  }

  @Override
  public CommandName command() {
    return command;
  }

  @Override
  public int count() {
    CommandArgs<?, ?> arguments = written.getArgs();
    return arguments == null ? 0 : arguments.count();
  }

  @Override
  @SuppressWarnings("unchecked") // The argument holds the codec that its value was added with.
  public byte[] argument(int index) {
    Object argument = lettuce.arguments.require(written.getArgs()).get(index);
    RedisCodec<Object, Object> codec = (RedisCodec<Object, Object>) Fields.read(argument, "codec");
    if (codec == null) {
      Object value = Fields.read(argument, "val");
      return value instanceof byte[] ? (byte[]) value : String.valueOf(value).getBytes(UTF_8);
    }
    try {
      ByteBuffer encoded =
          Fields.find(argument, "key") != null
              ? codec.encodeKey(Fields.read(argument, "key"))
              : codec.encodeValue(Fields.read(argument, "val"));
      byte[] bytes = new byte[Objects.requireNonNull(encoded).remaining()];
      encoded.duplicate().get(bytes);
      return bytes;
    } catch (RuntimeException notEncodable) {
      return new byte[0]; // Lettuce reports that to the caller when it encodes the command.
    }
  }
}
