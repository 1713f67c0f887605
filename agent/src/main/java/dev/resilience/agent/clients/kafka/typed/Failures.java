package dev.resilience.agent.clients.kafka.typed;

import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.TimedOut;
import java.lang.reflect.Constructor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Rejections and timeouts, in the form in which the producer reports an unreachable cluster. */
final class Failures {
  private static final long NONE = -1;

  private Failures() {}

  static Exception rejection(String message) {
    return new SendRejectedException(message);
  }

  static Exception timeout(String message, @Nullable Throwable cause) {
    return new SendTimeoutException(message, cause);
  }

  static Future<RecordMetadata> failedFuture(Throwable failure) {
    CompletableFuture<RecordMetadata> future = new CompletableFuture<>();
    future.completeExceptionally(failure);
    return future;
  }

  /** Returns what a callback gets with a failure. Each major version has another constructor. */
  static @Nullable RecordMetadata noMetadata(String topic, @Nullable Integer partition) {
    Constructor<?> constructor = RecordMetadata.class.getConstructors()[0];
    Class<?>[] types = constructor.getParameterTypes();
    Object[] arguments = new Object[types.length];
    arguments[0] = new TopicPartition(topic, partition == null ? -1 : partition);
    for (int i = 1; i < types.length; i++) {
      arguments[i] =
          types[i] == long.class || types[i] == Long.class ? (Object) NONE : (Object) (int) NONE;
    }
    try {
      return (RecordMetadata) constructor.newInstance(arguments);
    } catch (ReflectiveOperationException | IllegalArgumentException unknownVersion) {
      return null;
    }
  }

  private static final class SendRejectedException extends TimeoutException implements Rejected {
    private static final long serialVersionUID = 1;

    SendRejectedException(String message) {
      super(message);
    }

    private Object writeReplace() {
      return new TimeoutException(getMessage());
    }
  }

  private static final class SendTimeoutException extends TimeoutException implements TimedOut {
    private static final long serialVersionUID = 1;

    SendTimeoutException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }

    private Object writeReplace() {
      return new TimeoutException(getMessage());
    }
  }
}
