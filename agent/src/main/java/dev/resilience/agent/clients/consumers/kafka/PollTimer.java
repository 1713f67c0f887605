package dev.resilience.agent.clients.consumers.kafka;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Fields;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.internals.ConsumerCoordinator;
import org.apache.kafka.clients.consumer.internals.Heartbeat;
import org.jspecify.annotations.Nullable;

/**
 * The time that a consumer has until {@code max.poll.interval.ms} takes it out of its group. The
 * client itself keeps that time, and a wait can restart it as a poll would.
 */
final class PollTimer {
  private static final int DEFAULT_INTERVAL_MILLIS = 300_000;

  /** A restart takes the coordinator's lock, so one interval has at most this many. */
  private static final int RESTARTS_PER_INTERVAL = 20;

  private final Environment environment;
  private final WeakReference<?> consumer;
  private volatile long startedAt;

  /** The interval is 0 until it is first needed. */
  private volatile long intervalNanos;

  PollTimer(Environment environment, WeakReference<?> consumer) {
    this.environment = environment;
    this.consumer = consumer;
  }

  void polled() {
    startedAt = environment.now();
  }

  boolean isHalfGone() {
    return elapsed() >= intervalNanos() / 2;
  }

  /** Whether the thread has most likely given up polling. */
  boolean isLongOverdue() {
    return elapsed() >= 2 * intervalNanos();
  }

  private long elapsed() {
    return environment.now() - startedAt;
  }

  /**
   * A group that is rebalancing needs a real poll, so the timer then runs on. So does that of
   * {@code group.protocol=consumer}, which belongs to another thread.
   */
  void restartIfPossible() {
    if (elapsed() < intervalNanos() / RESTARTS_PER_INTERVAL) {
      return;
    }
    Object coordinator = Fields.follow(implementation(), "coordinator");
    Object heartbeat = Fields.follow(coordinator, "heartbeat");
    if (coordinator instanceof ConsumerCoordinator && heartbeat instanceof Heartbeat) {
      synchronized (coordinator) {
        if (!((ConsumerCoordinator) coordinator).rejoinNeededOrPending()) {
          ((Heartbeat) heartbeat).poll(System.currentTimeMillis());
          polled();
        }
      }
    }
  }

  /** From version 3.7, {@code KafkaConsumer} hands all work to one of two classes. */
  private @Nullable Object implementation() {
    Object known = consumer.get();
    Object delegate = Fields.follow(known, "delegate");
    return delegate != null ? delegate : known;
  }

  private long intervalNanos() {
    if (intervalNanos == 0) {
      Object client = implementation();
      Object requests =
          Fields.follow(client, "applicationEventHandler", "networkThread", "requestManagers");
      Object[] owners = {
        Fields.follow(client, "coordinator", "heartbeat"),
        Fields.follow(requests, "consumerHeartbeatRequestManager"),
        Fields.follow(requests, "heartbeatRequestManager")
      };
      int millis = DEFAULT_INTERVAL_MILLIS;
      for (Object owner : owners) {
        Object setting = Fields.follow(owner, "maxPollIntervalMs");
        millis = setting instanceof Integer ? (Integer) setting : millis;
      }
      intervalNanos = TimeUnit.MILLISECONDS.toNanos(millis);
    }
    return intervalNanos;
  }
}
