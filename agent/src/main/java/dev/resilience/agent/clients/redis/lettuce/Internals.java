package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.redis.CommandNames;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.CompleteableCommand;
import io.lettuce.core.protocol.DecoratedCommand;
import io.lettuce.core.protocol.DefaultEndpoint;
import io.lettuce.core.protocol.ProtocolKeyword;
import io.lettuce.core.protocol.RedisCommand;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The private parts of Lettuce, and those that differ between versions. */
final class Internals {
  final PrivateField<Object> channel = new PrivateField<>(DefaultEndpoint.class, "channel");
  final PrivateField<Queue<?>> reconnectBuffer =
      new PrivateField<>(DefaultEndpoint.class, "disconnectedBuffer");
  final PrivateField<List<Object>> arguments =
      new PrivateField<>(CommandArgs.class, "singularArguments");
  final CommandNames<ProtocolKeyword> names =
      new CommandNames<>(ProtocolKeyword::getBytes, CommandType.class);

  private final PrivateField<Boolean> autoFlush =
      new PrivateField<>(DefaultEndpoint.class, "autoFlushCommands");
  private final MethodHandle write =
      Access.lookup()
          .findSpecial(
              DefaultEndpoint.class,
              "write",
              MethodType.methodType(RedisCommand.class, RedisCommand.class),
              DefaultEndpoint.class);

  /** Lettuce 5.0 lacks it. */
  private final @Nullable MethodHandle onComplete = findOnComplete();

  Internals() throws ReflectiveOperationException {}

  /** Whether the endpoint sends each command at once, so that it is not collecting a pipeline. */
  boolean flushesByItself(DefaultEndpoint endpoint) {
    return autoFlush.require(endpoint);
  }

  /** Writes a command past what a subclass adds, which has seen the caller's own command. */
  void write(DefaultEndpoint endpoint, RedisCommand<?, ?, ?> command) {
    try {
      Object unused = (RedisCommand<?, ?, ?>) write.invokeExact(endpoint, command);
    } catch (Throwable refused) {
      command.completeExceptionally(refused);
    }
  }

  /** Has the command's end reported, where this version of Lettuce can. */
  void onEnd(RedisCommand<?, ?, ?> command, BiConsumer<Object, @Nullable Throwable> listener) {
    CompletableFuture<?> future = unwrap(command, CompletableFuture.class);
    if (future != null) {
      Future<?> unused = future.whenComplete(listener);
    } else if (onComplete != null && command instanceof CompleteableCommand) {
      try {
        onComplete.invoke(command, listener);
      } catch (Throwable e) {
        throw Causes.unchecked(e);
      }
    }
  }

  /** How long Lettuce itself lets a command wait in its buffer. */
  static long ownTimeoutNanos(DefaultEndpoint endpoint, boolean callerWaits) {
    Object options = Fields.get(Fields.read(endpoint, "clientOptions"), "getTimeoutOptions");
    boolean expires = callerWaits || Boolean.TRUE.equals(Fields.get(options, "isTimeoutCommands"));
    Object timeout = Fields.get(Fields.read(endpoint, "connectionFacade"), "getTimeout");
    return expires && timeout instanceof Duration && !((Duration) timeout).isZero()
        ? Environment.nanos((Duration) timeout)
        : Environment.NEVER;
  }

  /** The command itself or one that it wraps, if either is of the type. */
  static <T> @Nullable T unwrap(RedisCommand<?, ?, ?> command, Class<T> type) {
    Object layer = command;
    while (!type.isInstance(layer)) {
      if (!(layer instanceof DecoratedCommand)) {
        return null;
      }
      layer = ((DecoratedCommand<?, ?, ?>) layer).getDelegate();
    }
    return type.cast(layer);
  }

  private static @Nullable MethodHandle findOnComplete() throws IllegalAccessException {
    try {
      return Access.lookup()
          .findVirtual(
              CompleteableCommand.class,
              "onComplete",
              MethodType.methodType(void.class, BiConsumer.class));
    } catch (NoSuchMethodException older) {
      return null;
    }
  }
}
