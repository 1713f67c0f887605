package dev.resilience.agent.clients.consumers.jms;

import dev.resilience.agent.clients.consumers.Broker;
import dev.resilience.agent.clients.consumers.ConsumerPause;
import dev.resilience.agent.clients.consumers.MessageInHand;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A message that a listener is given. Its broker sets no deadline for it. */
final class JmsMessage extends MessageInHand {
  private final BooleanSupplier isStopping;

  /** The message is null until Spring's default container has received it. */
  volatile @Nullable Object message;

  JmsMessage(ConsumerPause pause, @Nullable Object message, BooleanSupplier isStopping) {
    super(pause);
    this.message = message;
    this.isStopping = isStopping;
  }

  @Override
  public @Nullable Object workId() {
    return Broker.JMS.idOf(message);
  }

  @Override
  public boolean mayBeKept() {
    return !isStopping.getAsBoolean();
  }
}
