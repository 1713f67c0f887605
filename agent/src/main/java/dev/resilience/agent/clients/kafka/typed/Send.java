package dev.resilience.agent.clients.kafka.typed;

import dev.resilience.agent.protocols.messaging.AcknowledgedSend;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.WovenMethod;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.BrokerNotAvailableException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * One record's way to its acknowledgement. It stands in for the application's callback, which it
 * calls exactly once. Like the producer, it reports a failure there and in the future, and does not
 * throw it.
 */
final class Send extends AcknowledgedSend implements Callback {
  final String topic;
  private final ProducerState producer;
  private final @Nullable Integer partition;
  private final long beganAtMillis = System.currentTimeMillis();
  private final AtomicReference<@Nullable Callback> callback;
  private final @Nullable TimedFuture timed;

  /** This is null once the method has ended, since the producer does not keep a record either. */
  private volatile @Nullable ProducerRecord<?, ?> record;

  private volatile boolean failedInsideSend;

  Send(
      WovenMethod woven,
      Route route,
      ProducerState producer,
      ProducerRecord<?, ?> record,
      @Nullable Callback callback) {
    super(woven, route, ofSend(producer.isTransactional, true), producer.acknowledgements, true);
    this.producer = producer;
    this.record = record;
    this.topic = record.topic();
    this.partition = record.partition();
    this.callback = new AtomicReference<>(callback);
    this.timed =
        isTimed() && !producer.isTransactional ? new TimedFuture(this::isOnConsumersThread) : null;
  }

  @Override
  protected @Nullable Throwable beforeSending(ResilienceCall token) {
    if (isFollowed) {
      token.replacements = new Object[] {record, this};
    }
    return null;
  }

  @Override
  @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"}) // The caller gets the future.
  protected @Nullable Object afterSending(
      @Nullable Object result, @Nullable Throwable thrown, boolean isOurs) throws Throwable {
    record = null;
    if (isOurs && thrown instanceof Exception) {
      runCallback(Failures.noMetadata(topic, partition), (Exception) thrown);
      return Failures.failedFuture(thrown);
    }
    if (isOurs && thrown != null) {
      throw thrown;
    }
    if (mayTellOfTimeout() && result != null) {
      producer.callbacks.add(this);
    }
    return timed == null || result == null
        ? ResilienceCall.KEEP
        : timed.around((Future<RecordMetadata>) result);
  }

  @Override
  public void onCompletion(@Nullable RecordMetadata metadata, @Nullable Exception exception) {
    failedInsideSend = record != null;
    acknowledged(exception);
    if (timed != null) {
      timed.answered();
    }
    try {
      if (failedInsideSend) {
        runCallback(metadata, exception);
      } else {
        producer.callbacks.runInTurn(() -> runCallback(metadata, exception));
      }
    } finally {
      if (mayTellOfTimeout()) {
        producer.callbacks.remove(this);
      }
    }
  }

  boolean hasRunCallback() {
    return callback.get() == null;
  }

  private boolean mayTellOfTimeout() {
    return timed != null && mayBeStopped;
  }

  @Override
  protected boolean hearsFromBroker() {
    return producer.asksForAcknowledgements && !failedInsideSend;
  }

  /** The record stays in the producer's buffer, so by default only a waiting thread is told. */
  @Override
  protected void acknowledgementIsOverdue(Throwable timeout) {
    if (mayTellOfTimeout() && !hasRunCallback()) {
      producer.callbacks.timeOutUpTo(this, (Exception) timeout);
    } else if (timed != null) {
      timed.overdue(String.valueOf(timeout.getMessage()), mayBeStopped);
    }
  }

  /** Fails the future and the callback, unless the acknowledgement came first. */
  void timeOut(Exception timeout) {
    if (timed != null && timed.overdue(String.valueOf(timeout.getMessage()), true)) {
      try {
        runCallback(Failures.noMetadata(topic, partition), timeout);
      } catch (RuntimeException thrownByCallback) {
        // The producer does no more than log what a callback throws.
      }
    }
  }

  private void runCallback(@Nullable RecordMetadata metadata, @Nullable Exception exception) {
    Callback pending = callback.getAndSet(null);
    if (pending != null) {
      pending.onCompletion(metadata, exception);
    }
  }

  /** An interrupt ends the wait for metadata or for room in the buffer, and harms nothing. */
  @Override
  protected StoppedBy safeStop() {
    return StoppedBy.INTERRUPT;
  }

  @Override
  public long movedAt() {
    return record != null && lacksTopic() ? environment.now() : super.movedAt();
  }

  @Override
  protected long lingerNanos() {
    return producer.lingerNanos;
  }

  private boolean lacksTopic() {
    return producer.reportsAsUnknown(topic, partition, beganAtMillis);
  }

  @Override
  protected boolean isOutage(Throwable thrown) {
    if (Causes.include(thrown, UnknownTopicOrPartitionException.class)
        || thrown instanceof CorruptRecordException) {
      return false;
    }
    return (thrown instanceof RetriableException || thrown instanceof BrokerNotAvailableException)
        && !(failedInsideSend && lacksTopic());
  }

  @Override
  public Throwable rejection(String message) {
    return Failures.rejection(message);
  }

  /** The agent's own interrupt is no part of what went wrong. */
  @Override
  protected Throwable timeoutException(String message, @Nullable Throwable cause) {
    return Failures.timeout(message, cause instanceof InterruptException ? null : cause);
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return false;
  }
}
