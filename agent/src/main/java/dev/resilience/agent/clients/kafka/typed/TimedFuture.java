package dev.resilience.agent.clients.kafka.typed;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The producer's future, for which nobody waits past the rule's timeout. A caller that asks only
 * after the acknowledgement has come gets that, however late it was.
 */
@SuppressWarnings("NullAway.Init") // The caller gets this object only from around().
final class TimedFuture implements Future<RecordMetadata> {
  private final CountDownLatch answeredOrOverdue = new CountDownLatch(1);
  private volatile Future<RecordMetadata> own;

  /** This object's monitor guards the three fields. */
  private boolean isAnswered;

  private @Nullable String timeoutMessage;
  private boolean hasFailed;

  /** Says whether the current thread waits on, as it would without the agent. */
  private final BooleanSupplier outwaitsTimeout;

  TimedFuture(BooleanSupplier outwaitsTimeout) {
    this.outwaitsTimeout = outwaitsTimeout;
  }

  TimedFuture around(Future<RecordMetadata> producers) {
    own = producers;
    return this;
  }

  synchronized void answered() {
    isAnswered = true;
    answeredOrOverdue.countDown();
  }

  /** Returns false if the answer came first. */
  synchronized boolean overdue(String message, boolean failsAtOnce) {
    if (!isAnswered) {
      timeoutMessage = message.intern(); // A full buffer holds many records with the same one.
      hasFailed = failsAtOnce;
      answeredOrOverdue.countDown();
    }
    return !isAnswered;
  }

  /** A future has one outcome, so a timeout that one caller was given stands for all. */
  private synchronized void throwIfOverdue() throws ExecutionException {
    if (timeoutMessage != null && (hasFailed || !(isAnswered || outwaitsTimeout.getAsBoolean()))) {
      hasFailed = true;
      throw new ExecutionException(Failures.timeout(timeoutMessage, null));
    }
  }

  @Override
  public RecordMetadata get() throws InterruptedException, ExecutionException {
    if (!own.isDone()) {
      answeredOrOverdue.await();
    }
    throwIfOverdue();
    return own.get();
  }

  @Override
  public RecordMetadata get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    long began = System.nanoTime();
    boolean unused = own.isDone() || answeredOrOverdue.await(timeout, unit);
    throwIfOverdue();
    long left = unit.toNanos(timeout) - (System.nanoTime() - began);
    return own.get(Math.max(0, left), TimeUnit.NANOSECONDS);
  }

  @Override
  public synchronized boolean isDone() {
    return hasFailed || own.isDone();
  }

  @Override
  public boolean cancel(boolean mayInterrupt) {
    return own.cancel(mayInterrupt);
  }

  @Override
  public boolean isCancelled() {
    return own.isCancelled();
  }
}
