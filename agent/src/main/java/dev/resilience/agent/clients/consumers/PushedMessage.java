package dev.resilience.agent.clients.consumers;

import java.util.function.BooleanSupplier;

/**
 * A message that a listener is given, and that its broker leaves with it for as long as it likes.
 */
public final class PushedMessage extends MessageInHand {
  private final BooleanSupplier isStopping;

  public PushedMessage(ConsumerPause pause, BooleanSupplier isStopping) {
    super(pause);
    this.isStopping = isStopping;
  }

  @Override
  public boolean mayBeKept() {
    return !isStopping.getAsBoolean();
  }
}
