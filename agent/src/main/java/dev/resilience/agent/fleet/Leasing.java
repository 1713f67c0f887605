package dev.resilience.agent.fleet;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.rules.FleetSettings;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.RateLimiterSettings;
import dev.resilience.rules.Rule;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Leases this JVM's share of each fleet-wide limit, several times a second, and sets the local
 * limiter to it. Its own thread alone uses it, but for {@link #stop}.
 */
final class Leasing implements Runnable {
  private static final long INTERVAL_NANOS = 250_000_000;

  /**
   * The JVM's first DNS lookup or TLS handshake fixes settings that an application may make in its
   * main method. So neither happens this soon after the start, unless a call needs a lease.
   */
  private static final long SET_UP_NANOS = 10_000_000_000L;

  private static final int TIMEOUT_MILLIS = 1000;

  private final Rulebook rulebook;
  private final Environment environment;
  private final FleetSettings settings;

  /** Not UUID.randomUUID, which would start the security providers before the application can. */
  private final String member =
      new UUID(
              ThreadLocalRandom.current().nextLong(),
              ThreadLocalRandom.current().nextLong() ^ System.nanoTime())
          .toString();

  private Map<String, Lease> leases = new HashMap<>();
  private @Nullable Jedis redis;
  private @Nullable Boolean reachable;
  private volatile boolean stopped;

  Leasing(Rulebook rulebook, FleetSettings settings) {
    this.rulebook = rulebook;
    this.environment = rulebook.environment;
    this.settings = settings;
  }

  boolean uses(FleetSettings other) {
    return settings.redis.equals(other.redis) && settings.name.equals(other.name);
  }

  void stop() {
    stopped = true;
  }

  @Override
  public void run() {
    CallStack.beginOwnCalls();
    while (!stopped) {
      environment.contained(this::renew).run();
      Threads.pause(INTERVAL_NANOS);
    }
    disconnect();
  }

  private void renew() {
    List<String> keys = new ArrayList<>(Collections.singletonList(key("members")));
    List<String> arguments = new ArrayList<>(Collections.singletonList(member));
    List<Lease> asked = gather();
    if (asked.isEmpty() && environment.now() < SET_UP_NANOS && needsDnsOrTls()) {
      return;
    }
    for (Lease lease : asked) {
      keys.add(key(lease.name));
      lease.describe(environment.now(), arguments);
    }
    try {
      if (redis == null) {
        redis = connect();
      }
      List<?> granted = (List<?>) redis.eval(LeaseScript.TEXT, keys, arguments);
      rulebook.setFleetSize(((Number) granted.get(0)).intValue());
      for (int i = 0; i < asked.size(); i++) {
        asked.get(i).take(((Number) granted.get(i + 1)).intValue());
      }
      report(true, "sharing rate limits through Redis at " + settings.server());
    } catch (JedisException | GeneralSecurityException e) {
      disconnect();
      String problem =
          "cannot reach Redis at " + settings.server() + " (" + e.getClass().getSimpleName() + ")";
      report(false, problem + ", so this JVM keeps to its last share of each rate limit");
    } catch (Error halfway) {
      disconnect(); // A reply that is left unread would be taken for the next request's.
      throw halfway;
    }
  }

  private boolean needsDnsOrTls() {
    return settings.redis.getScheme().equals("rediss")
        || !String.valueOf(settings.redis.getHost()).matches("[0-9.]+|\\[.*");
  }

  /** Left to itself, Jedis would fix the default TLS context before the application sets it up. */
  private Jedis connect() throws GeneralSecurityException {
    if (!settings.redis.getScheme().equals("rediss")) {
      return new Jedis(settings.redis, TIMEOUT_MILLIS);
    }
    SSLParameters checked = new SSLParameters();
    checked.setEndpointIdentificationAlgorithm("HTTPS");
    return new Jedis(
        settings.redis,
        TIMEOUT_MILLIS,
        Exchange.context(Exchange.Via.AGENT).getSocketFactory(),
        checked,
        null);
  }

  /** The braces keep a fleet's keys in one slot. */
  private String key(String name) {
    return "resilience:{" + settings.name + "}:" + name;
  }

  private List<Lease> gather() {
    Map<String, Lease> current = new LinkedHashMap<>();
    for (Guard guard : rulebook.guards()) {
      Plan plan = guard.plan();
      RateLimiterSettings whole = plan.rule.rateLimiter;
      if (plan.limiter != null && whole != null && whole.fleet) {
        String name =
            (plan.rule.mode == Rule.Mode.SHADOW ? "shadow:" : "")
                + (whole.shared != null ? "shared:" + whole.shared : "rule:" + guard);
        Lease known = leases.get(name);
        Lease lease =
            known != null && known.limiter == plan.limiter ? known : new Lease(name, plan.limiter);
        lease.whole = whole;
        current.putIfAbsent(name, lease);
      }
    }
    leases = current;
    return new ArrayList<>(current.values());
  }

  private void report(boolean now, String message) {
    if (reachable == null || reachable != now) {
      reachable = now;
      environment.events.emit(Event.of(now ? Level.INFO : Level.WARN, "fleet", message));
    }
  }

  private void disconnect() {
    try (Jedis broken = redis) {
      redis = null;
    } catch (JedisException alreadyGone) {
      // Closing flushes, which fails on a dead connection.
    }
  }
}
