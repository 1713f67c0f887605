package dev.resilience.agent.clients.redis.lettuce;

import io.lettuce.core.Value;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.RedisCommand;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a command a reply of the agent's, and takes the replies that nobody waits for. */
final class Replies {
  private Replies() {}

  /** Completes the command as Lettuce would with this reply from the server. */
  static void give(RedisCommand<?, ?, ?> command, @Nullable Object reply) {
    CommandOutput<?, ?, ?> output = command.getOutput();
    try {
      output.setError((String) null);
      decode(output, reply, 0);
    } catch (RuntimeException doesNotFit) {
      command.completeExceptionally(doesNotFit);
      return;
    }
    command.complete();
  }

  /** Returns a command's decoded reply with null for each absent value, as it was on the wire. */
  static @Nullable Object outline(RedisCommand<?, ?, ?> command) {
    Object reply = command.getOutput().get();
    if (reply instanceof Map) {
      return ((Map<?, ?>) reply).isEmpty() ? Collections.emptyList() : reply;
    }
    if (!(reply instanceof List)) {
      return reply;
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (Object each : (List<?>) reply) {
      values.add(isAbsent(each) ? null : each);
    }
    return values;
  }

  static boolean isAbsent(@Nullable Object value) {
    return value == null || (value instanceof Value && !((Value<?>) value).hasValue());
  }

  private static void decode(CommandOutput<?, ?, ?> output, @Nullable Object reply, int depth) {
    if (reply instanceof List) {
      output.multi(((List<?>) reply).size());
      for (Object element : (List<?>) reply) {
        decode(output, element, depth + 1);
      }
    } else if (reply instanceof Long) {
      output.set((long) (Long) reply);
    } else {
      output.set(reply == null ? null : ByteBuffer.wrap((byte[]) reply));
    }
    output.complete(depth);
  }

  /** Accepts any reply, and keeps nothing of it. */
  static final class Discarded<K, V, T> extends CommandOutput<K, V, T> {
    @SuppressWarnings("unchecked") // The codec is never used.
    Discarded() {
      super((RedisCodec<K, V>) (RedisCodec<?, ?>) ByteArrayCodec.INSTANCE, null);
    }

    @Override
    public void set(@Nullable ByteBuffer bytes) {}

    @Override
    public void set(long integer) {}

    /** Lettuce 6 adds this method and the next, which throw unless they are overridden. */
    public void set(double number) {}

    public void set(boolean flag) {}
  }
}
