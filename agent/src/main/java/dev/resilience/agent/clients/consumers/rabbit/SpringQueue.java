package dev.resilience.agent.clients.consumers.rabbit;

import com.rabbitmq.client.Channel;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.consumers.ConsumerPause;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows deliveries through the queue from which Spring's simple container takes them, on a thread
 * of its own. The container waits before each round, and so outside its transaction.
 */
final class SpringQueue {
  private final WeakIdentityMap<Object, Delivery> byEnvelope = new WeakIdentityMap<>();

  /** The key is Spring's consumer, which has to wait even while its queue is empty. */
  private final WeakIdentityMap<Object, ConsumerPause> pauses = new WeakIdentityMap<>();

  /** While a round runs on the thread, this answers whether its container is being stopped. */
  private static final ThreadLocal<@Nullable BooleanSupplier> ROUND = new ThreadLocal<>();

  void arrived(Object envelope, Delivery delivery) {
    byEnvelope.putIfAbsent(envelope, delivery);
  }

  /** Returns the delivery that Spring's own object stands for, and forgets one that is taken. */
  private @Nullable Delivery find(@Nullable Object springDelivery, boolean isTaken) {
    Object envelope = springDelivery == null ? null : Fields.call(springDelivery, "getEnvelope");
    Delivery delivery = envelope == null ? null : byEnvelope.get(envelope);
    if (envelope != null && isTaken) {
      byEnvelope.remove(envelope);
    }
    return delivery;
  }

  /** Adapts the method in which the container takes its next messages and calls the listener. */
  InstanceAdapter roundAdapter(Site site) throws ReflectiveOperationException {
    PrivateField<Queue<?>> queueOf =
        new PrivateField<>(site.methodType().parameterType(0), "queue");
    return (container, arguments) -> {
      BooleanSupplier isStopping = () -> !Fields.is(container, "isActive");
      Object consumer = Objects.requireNonNull(arguments[0]);
      awaitTurn(consumer, queueOf.require(consumer), isStopping);
      ROUND.set(isStopping);
      PatientCaller previous = PatientCaller.replace(null);
      return OnExit.withResult(
          site.rulebook.environment,
          result -> {
            ROUND.remove();
            PatientCaller.replace(previous);
          });
    };
  }

  private void awaitTurn(Object consumer, Queue<?> queue, BooleanSupplier isStopping) {
    while (true) {
      ConsumerPause pause = pauses.get(consumer);
      if (pause != null && pause.mayBeNeeded() && queue.isEmpty()) {
        Channel channel = (Channel) Objects.requireNonNull(Fields.call(consumer, "getChannel"));
        pause.await(
            Environment.NEVER,
            () -> !queue.isEmpty() || isStopping.getAsBoolean() || !channel.isOpen());
      }
      Delivery next = find(queue.peek(), false);
      if (next == null) {
        return;
      }
      next.containerIsStopping = isStopping;
      if (next.awaitTurn()) {
        return;
      }
      find(queue.poll(), true);
      next.requeue();
    }
  }

  /**
   * Adapts the method that turns a delivery into Spring's message. A round's first is its oldest.
   */
  InstanceAdapter takeAdapter() {
    return (consumer, arguments) -> {
      Delivery delivery = find(arguments[0], true);
      BooleanSupplier isStopping = ROUND.get();
      if (delivery != null && isStopping != null && MessageInHand.current() == null) {
        delivery.containerIsStopping = isStopping;
        PatientCaller.replace(delivery);
        if (pauses.get(consumer) == null) {
          pauses.putIfAbsent(consumer, delivery.pause);
        }
      }
      return null;
    };
  }
}
