package dev.resilience.agent.clients.consumers;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.runtime.CallingThread;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.PatientCaller;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * A thread that asks for one message after another, as with JMS's {@code receive}. It has a message
 * in hand from one answer until it asks again. It holds nothing of the application's, since it may
 * stay with a pooled thread.
 */
public final class PollingLoop extends MessageInHand {
  /** How long a thread still counts as a consumer after it has closed its source itself. */
  private static final long AFTER_CLOSE_NANOS = 10_000_000_000L;

  /** A poll that is not allowed to block still pauses this long, or its loop would spin. */
  private static final long SHORTEST_PAUSE_NANOS = 50_000_000;

  /** Is set while the thread is inside a poll, which may pass through several wrappers. */
  private static final ThreadLocal<Boolean> POLLING = new ThreadLocal<>();

  private final Broker broker;
  private final WeakReference<Object> source;
  private volatile WeakReference<Object> message = new WeakReference<>(null);
  private volatile long receivedAt;
  private volatile boolean inHand;
  private volatile boolean closedByOwnThread;

  private PollingLoop(Environment environment, Broker broker, Object source) {
    super(new ConsumerPause(environment, broker.consumerName));
    this.broker = broker;
    this.source = new WeakReference<>(source);
  }

  /**
   * Is called as the current thread asks a source for a message.
   *
   * @param timeoutNanos how long the application lets the poll block
   */
  public static @Nullable ResilienceCall poll(
      Environment environment, Broker broker, Object source, long timeoutNanos) {
    MessageInHand current = MessageInHand.current();
    PollingLoop loop = current instanceof PollingLoop ? (PollingLoop) current : null;
    boolean isSameSource = loop != null && loop.source.get() == source;
    if (POLLING.get() != null || (loop == null && current != null)) {
      return null;
    }
    if (loop != null && isSameSource) {
      loop.inHand = false;
      loop.awaitNext(timeoutNanos);
    } else if (loop != null && loop.inHand && !loop.closedByOwnThread && loop.isSourceOpen()) {
      return null; // The thread asks another source as a part of handling its message.
    }
    POLLING.set(true);
    return OnExit.withResult(
        environment,
        message -> {
          POLLING.remove();
          if (message != null && loop != null && isSameSource) {
            loop.received(message);
          } else if (message != null && !broker.isReply(source, message)) {
            PollingLoop begun = new PollingLoop(environment, broker, source);
            begun.received(message);
            PatientCaller.replace(begun);
          }
        });
  }

  private void received(Object next) {
    message = new WeakReference<>(next);
    receivedAt = pause.environment.now();
    closedByOwnThread = false;
    inHand = true;
  }

  /**
   * A job may take "no message" for the end of its work, so the poll is always made after the wait.
   * A poll with a timeout waits here only if its calls cannot wait. It waits no longer than that
   * timeout while its thread holds something, or the JVM shuts down.
   */
  private void awaitNext(long timeoutNanos) {
    if (timeoutNanos != Environment.NEVER && !pause.callsCannotWait()) {
      return;
    }
    if (!pause.await(Math.max(timeoutNanos, SHORTEST_PAUSE_NANOS), () -> !isSourceOpen())
        && !CallStack.current().holdsAnything()) {
      pause.await(Environment.NEVER, () -> !isSourceOpen() || CallingThread.isToldToEnd());
    }
  }

  /** Is called after the current thread has closed something, as Spring's template does at once. */
  public static void closed(Object closed) {
    MessageInHand current = MessageInHand.current();
    if (current instanceof PollingLoop) {
      PollingLoop loop = (PollingLoop) current;
      if (!loop.closedByOwnThread && (loop.source.get() == closed || !loop.isSourceOpen())) {
        loop.closedByOwnThread = true;
      }
    }
  }

  private boolean isSourceOpen() {
    Object known = source.get();
    return known != null && broker.isOpen(known);
  }

  private long nanosInHand() {
    return pause.environment.now() - receivedAt;
  }

  @Override
  public @Nullable Object workId() {
    return broker.idOf(message.get());
  }

  @Override
  public boolean isStillHandled() {
    boolean isOpen = !closedByOwnThread && isSourceOpen();
    boolean isRecent =
        nanosInHand() < AFTER_CLOSE_NANOS
            || pause.hasWaitedSince(pause.environment.now() - AFTER_CLOSE_NANOS);
    return inHand && (isOpen || isRecent) && !servesRequest();
  }

  @Override
  public BeforeInterrupt finishesBeforeInterrupt() {
    return BeforeInterrupt.THE_CALL;
  }

  @Override
  public boolean mayBeKept() {
    return (closedByOwnThread || isSourceOpen()) && nanosInHand() < broker.ackTimeoutNanos / 2;
  }
}
