package dev.resilience.agent.clients.consumers.rabbit;

import com.rabbitmq.client.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.ShutdownSignalException;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.GuardView;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One message from its arrival on. The broker's time for its acknowledgement runs from then, also
 * while it lies prefetched behind another, and the broker closes the channel when that has passed.
 */
final class Delivery extends MessageInHand {
  private final Channel channel;
  private final ConsumingChannel state;
  private final Subscription subscription;
  private final long tag;
  private final long arrivedAt;
  private final byte @Nullable [] body;

  /** A stream never delivers a message again, and with automatic acknowledgement no queue does. */
  private final boolean canRequeue;

  /** Whether a requeue would count towards a delivery limit. A long outage would exhaust that. */
  private final boolean isCounted;

  volatile BooleanSupplier containerIsStopping = () -> false;

  /** Notes the arrival of a message, given the arguments of the dispatcher's method. */
  Delivery(Channel channel, ConsumingChannel state, @Nullable Object[] arguments) {
    super(state.pause);
    this.channel = channel;
    this.state = state;
    subscription = state.subscriptionOf(String.valueOf(arguments[1]));
    tag = ((Envelope) Objects.requireNonNull(arguments[2])).getDeliveryTag();
    body = (byte[]) arguments[4];
    arrivedAt = pause.environment.now();
    state.lastTag = tag;
    Map<String, Object> headers =
        arguments[3] == null ? null : ((BasicProperties) arguments[3]).getHeaders();
    if (headers != null && headers.containsKey("x-delivery-count")) {
      subscription.countsDeliveries = true;
    }
    boolean isOfStream = headers != null && headers.containsKey("x-stream-offset");
    canRequeue = subscription.acknowledges && !isOfStream;
    isCounted = subscription.countsDeliveries;
  }

  /** Waits until the application should get the message. Returns false if it goes back instead. */
  boolean awaitTurn() {
    if (!isBeingRequeued()) {
      pause.await(Environment.NEVER, () -> isStopping() || isDueBack());
    }
    if (canRequeue && pause.hasWaitedSince(arrivedAt)) {
      if (isStopping()) {
        return false;
      }
      // In a transaction a rejected delivery would stay with the consumer until some later commit.
      if (!isBeingRequeued() && isDueBack() && !isCounted && !state.transactional) {
        state.requeueUpToTag = state.lastTag;
      }
    }
    return !isBeingRequeued();
  }

  private boolean isBeingRequeued() {
    return canRequeue && !isCounted && tag <= state.requeueUpToTag;
  }

  /** Gives the message back to the broker, which the application has not seen. */
  void requeue() {
    try {
      channel.basicNack(tag, false, true);
    } catch (IOException | ShutdownSignalException closed) {
      // The broker requeues whatever a closed channel had not acknowledged.
    }
  }

  private boolean isStopping() {
    return subscription.cancelled || !channel.isOpen() || containerIsStopping.getAsBoolean();
  }

  /** A {@code waitWhileOpen} duration serves a broker whose timeout is shorter than is known. */
  private boolean isDueBack() {
    return isHalfOfTimeoutGone() || (canRequeue && age() >= pause.configuredWaitNanos());
  }

  private boolean isHalfOfTimeoutGone() {
    return subscription.acknowledges && age() >= subscription.ackTimeoutNanos / 2;
  }

  private long age() {
    return pause.environment.now() - arrivedAt;
  }

  /** RabbitMQ gives a message no identity that outlasts a requeue, so its body stands for it. */
  @Override
  public Object workId() {
    return Arrays.hashCode(body);
  }

  @Override
  public boolean mayBeKept() {
    return !isStopping() && !(isCounted ? isDueBack() : isHalfOfTimeoutGone());
  }

  @Override
  protected boolean returnToBroker(GuardView guard) {
    return canRequeue && !channel.isOpen();
  }
}
