package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.clients.consumers.jms.ReceivingConsumers;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A message that a listener is given, and that its broker leaves with it for as long as it likes.
 */
public final class PushedMessage extends MessageInHand {
  private final BooleanSupplier isStopping;

  /** It is null until Spring's default container has received it. */
  volatile @Nullable Object message;

  public PushedMessage(ConsumerPause pause, @Nullable Object message, BooleanSupplier isStopping) {
    super(pause);
    this.message = message;
    this.isStopping = isStopping;
  }

  @Override
  public @Nullable Object workId() {
    return ReceivingConsumers.JMS.idOf(message);
  }

  @Override
  public boolean mayBeKept() {
    return !isStopping.getAsBoolean();
  }
}
