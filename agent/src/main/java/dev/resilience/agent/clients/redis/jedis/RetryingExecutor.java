package dev.resilience.agent.clients.redis.jedis;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One command inside {@code JedisCluster} or another executor that sends a command again after any
 * connection failure. It would repeat a write that the agent has stopped, and sleep after each
 * rejection. So the agent's own exceptions are carried past it.
 *
 * <p>The executor of {@code MultiDbClient} fails over by counting failures, so it does see them.
 * Only its next attempt at a write that may have happened is ended.
 */
final class RetryingExecutor extends ResilienceCall {
  private static final ThreadLocal<@Nullable RetryingExecutor> CURRENT = new ThreadLocal<>();
  private static final long RENEWAL_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** When each cluster's slots may next be renewed. */
  private static final WeakIdentityMap<Object, AtomicLong> RENEWALS = new WeakIdentityMap<>();

  private final Object executor;

  /** The timeout of a write that the executor has seen, and must not send again. */
  private @Nullable Throwable stoppedWrite;

  private RetryingExecutor(Object executor) {
    this.executor = executor;
  }

  /** Returns null inside another, since the executors' methods call each other. */
  static @Nullable ResilienceCall enter(Object executor) {
    if (current() != null) {
      return null;
    }
    RetryingExecutor entered = new RetryingExecutor(executor);
    CURRENT.set(entered);
    return entered;
  }

  static @Nullable RetryingExecutor current() {
    RetryingExecutor entered = CURRENT.get();
    return entered == null || entered.left ? null : entered;
  }

  /** Enters one attempt of an executor that counts failures. */
  static @Nullable ResilienceCall enterAttempt() {
    RetryingExecutor entered = current();
    Throwable stopped = entered == null ? null : entered.stoppedWrite;
    return stopped == null ? null : Skipped.throwing(new Carrier(stopped));
  }

  /** Returns what the executor is given in place of a timeout or a rejection. */
  Throwable carry(Throwable ours, boolean mayHaveWritten) {
    if (!countsFailures()) {
      return new Carrier(ours);
    }
    stoppedWrite = mayHaveWritten ? ours : null;
    return ours;
  }

  private boolean countsFailures() {
    return executor.getClass().getName().contains(".mcf.");
  }

  /** The executor learns of a failover from its failures, which it now does not see. */
  void renewSlots(Environment environment) {
    Object handler = Fields.read(executor, "connectionHandler");
    Object cluster = handler != null ? handler : Fields.read(executor, "provider");
    if (cluster == null || countsFailures()) {
      return;
    }
    AtomicLong next = RENEWALS.putIfAbsent(cluster, new AtomicLong(Long.MIN_VALUE));
    long due = next.get();
    if (environment.now() >= due && next.compareAndSet(due, Environment.NEVER)) {
      environment.onWorker(
          () -> {
            try {
              Fields.get(cluster, "renewSlotCache");
            } finally {
              next.set(environment.now() + RENEWAL_PAUSE_NANOS);
            }
          });
    }
  }

  @Override
  public Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    CURRENT.set(null);
    if (thrown instanceof Carrier) {
      throw ((Carrier) thrown).ours;
    }
    return KEEP;
  }

  private static final class Carrier extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final Throwable ours;

    Carrier(Throwable ours) {
      super(ours.getMessage(), ours, true, false);
      this.ours = ours;
    }
  }
}
