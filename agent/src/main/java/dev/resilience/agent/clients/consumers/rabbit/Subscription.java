package dev.resilience.agent.clients.consumers.rabbit;

/** One call of {@code basicConsume}. */
final class Subscription {
  /** Whether the broker keeps each message until it is acknowledged. */
  final boolean acknowledges;

  final long ackTimeoutNanos;
  volatile boolean cancelled;

  Subscription(boolean acknowledges, long ackTimeoutNanos) {
    this.acknowledges = acknowledges;
    this.ackTimeoutNanos = ackTimeoutNanos;
  }
}
