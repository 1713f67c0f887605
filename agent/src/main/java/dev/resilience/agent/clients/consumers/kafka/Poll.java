package dev.resilience.agent.clients.consumers.kafka;

import dev.resilience.agent.runtime.Environment;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code poll}. While the consumer has to wait, it polls in short steps with its
 * partitions paused, and so stays in its group. The application finds them as it left them.
 */
final class Poll extends ResilienceCall {
  private static final long STEP_NANOS = 100_000_000;

  private final Consumer<?, ?> consumer;
  private final PolledRecords polled;
  private final Environment environment;
  private final boolean takesMillis;
  private final long endsAt;
  private boolean paused;

  /** The timeout is the application's, as a {@link Duration} or as milliseconds. */
  Poll(Consumer<?, ?> consumer, PolledRecords polled, Object timeout) {
    this.consumer = consumer;
    this.polled = polled;
    environment = polled.pause.environment;
    takesMillis = timeout instanceof Long;
    Duration wanted = takesMillis ? Duration.ofMillis((Long) timeout) : (Duration) timeout;
    endsAt = environment.now() + (wanted.isNegative() ? 0 : Environment.nanos(wanted));
    polled.pollBegan();
    if (polled.pause.mayBeNeeded() && !wanted.isNegative()) {
      prepareStep();
    }
  }

  private void prepareStep() {
    paused = !polled.pause.tryResume() && pauseAll();
    long left = Math.max(0, endsAt - environment.now());
    Duration step = Duration.ofNanos(paused ? Math.min(left, STEP_NANOS) : left);
    replacements = new Object[] {takesMillis ? (Object) step.toMillis() : step};
  }

  private boolean pauseAll() {
    try {
      Set<TopicPartition> running = new HashSet<>(consumer.assignment());
      running.removeAll(consumer.paused());
      consumer.pause(running);
      polled.pausedByAgent.addAll(running);
      return true;
    } catch (RuntimeException closedOrInUse) {
      return false; // The poll itself tells the application.
    }
  }

  private void resumeAll() {
    // A pending interrupt makes the newer consumer refuse to resume.
    boolean interrupted = Thread.interrupted();
    try {
      polled.pausedByAgent.retainAll(consumer.assignment());
      consumer.resume(polled.pausedByAgent);
    } catch (IllegalStateException | KafkaException closedOrRevoked) {
      // There is nothing left to resume.
    } finally {
      polled.pausedByAgent.clear();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    ConsumerRecords<?, ?> records = (ConsumerRecords<?, ?>) result;
    try {
      if (paused) {
        resumeAll();
        if (records != null && records.isEmpty() && environment.now() < endsAt) {
          prepareStep();
          return AGAIN;
        }
      }
      polled.pollEnded(records);
    } catch (RuntimeException fault) {
      environment.events.fault("Kafka's poll", fault);
    }
    return KEEP;
  }
}
