package dev.resilience.agent.clients.consumers.jms;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.consumers.PollingLoop;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The calls of {@code close} and {@code stop} that are in progress. JMS has them block until the
 * listeners beneath have returned, so such a listener must stop waiting.
 */
final class StopsInProgress {
  /** A stop that has taken this long is taken to be blocked by a listener. */
  private static final long BLOCKED_NANOS = 1_000_000_000;

  /** The chain is consumer, session, connection, but a wrapper may return itself. */
  private static final int LONGEST_CHAIN = 5;

  private static final WeakIdentityMap<Object, WeakReference<Object>> OWNERS =
      new WeakIdentityMap<>();
  private static final Set<StopsInProgress> IN_PROGRESS = ConcurrentHashMap.newKeySet();

  private final Object stopped;
  private final long since;

  private StopsInProgress(Object stopped, long since) {
    this.stopped = stopped;
    this.since = since;
  }

  /** Notes the session that made a consumer, or the connection that made a session. */
  static void noteOwner(@Nullable Object made, Object owner) {
    if (made != null) {
      OWNERS.putIfAbsent(made, new WeakReference<>(owner));
    }
  }

  /** Lists a stop until its woven method ends. */
  static ResilienceCall enter(Environment environment, Object stopped) {
    StopsInProgress stop = new StopsInProgress(stopped, environment.now());
    IN_PROGRESS.add(stop);
    return OnExit.withResult(
        environment,
        result -> {
          IN_PROGRESS.remove(stop);
          PollingLoop.closed(stopped);
        });
  }

  /** Whether the consumer, its session or its connection is being stopped. */
  static boolean appliesTo(Object consumer, long now) {
    Object link = consumer;
    int length = 0;
    while (link != null && length < LONGEST_CHAIN) {
      for (StopsInProgress stop : IN_PROGRESS) {
        if (stop.stopped == link) {
          return true;
        }
      }
      WeakReference<Object> owner = OWNERS.get(link);
      link = owner == null ? null : owner.get();
      length++;
    }
    boolean knowsConnection = length >= 3;
    return !knowsConnection && isAnyBlocked(now);
  }

  /** Answers for a listener whose consumer, session or connection is not known. */
  static boolean isAnyBlocked(long now) {
    return IN_PROGRESS.stream().anyMatch(stop -> now - stop.since >= BLOCKED_NANOS);
  }
}
