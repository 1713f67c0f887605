package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.weave.Fields;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A RabbitMQ channel that is polled with {@code basicGet}. This class stays with the polling
 * thread, so it is not compiled against the client.
 */
public enum RabbitChannels implements PollingLoop.Broker {
  BASIC_GET;

  /** The broker's default {@code consumer_timeout}, which it does not tell its clients. */
  public static final long DEFAULT_TIMEOUT_NANOS = 1_800_000_000_000L;

  @Override
  public String consumerKind() {
    return "RabbitMQ consumer";
  }

  @Override
  public boolean isOpen(Object channel) {
    return Fields.is(channel, "isOpen");
  }

  @Override
  public boolean isReply(Object channel, Object response) {
    return false;
  }

  @Override
  public @Nullable Object idOf(@Nullable Object response) {
    return response == null ? null : Arrays.hashCode((byte[]) Fields.call(response, "getBody"));
  }

  @Override
  public long limitNanos() {
    return DEFAULT_TIMEOUT_NANOS / 2;
  }
}
