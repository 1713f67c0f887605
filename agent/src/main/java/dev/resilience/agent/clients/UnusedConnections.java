package dev.resilience.agent.clients;

import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides whether a successful connect counts as a call. Many applications connect for each
 * request, so counting both would halve the failure rate of a server that fails every request. A
 * connect is the whole call only if no request follows, as when it checks a password.
 *
 * <p>That is known too late for the connect itself. So each connection that is closed unused lets
 * the target's next successful connect count in its place.
 */
public final class UnusedConnections {
  /** This bounds how many connects from before an outage can count during it. */
  private static final int MOST_UNCOUNTED = 4;

  /** Has, for each target, how many connections were closed unused and have not been counted. */
  private static final WeakIdentityMap<GuardView, AtomicInteger> UNCOUNTED =
      new WeakIdentityMap<>();

  /** Has the open connections that have had no request yet, each with its target's number. */
  private static final WeakIdentityMap<Object, AtomicInteger> UNUSED = new WeakIdentityMap<>();

  private UnusedConnections() {}

  /** Follows a connection from its connect on, and returns whether that connect counts. */
  public static boolean opened(Route route, Object connection) {
    if (route.isEmpty()) {
      return false;
    }
    GuardView target = route.guard != null ? route.guard : route.shadows.get(0);
    AtomicInteger uncounted = UNCOUNTED.putIfAbsent(target, new AtomicInteger());
    UNUSED.putIfAbsent(connection, uncounted);
    return uncounted.getAndUpdate(number -> Math.max(0, number - 1)) > 0;
  }

  /** Is told of each request, even of one that is then rejected. */
  public static void used(Object connection) {
    if (!UNUSED.isEmpty()) {
      UNUSED.remove(connection);
    }
  }

  public static void closed(Object connection) {
    AtomicInteger uncounted = UNUSED.isEmpty() ? null : UNUSED.get(connection);
    if (uncounted != null) {
      UNUSED.remove(connection);
      uncounted.updateAndGet(number -> Math.min(MOST_UNCOUNTED, number + 1));
    }
  }
}
