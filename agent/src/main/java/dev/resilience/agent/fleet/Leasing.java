package dev.resilience.agent.fleet;

import dev.resilience.agent.guard.Guard;
import dev.resilience.agent.guard.Plan;
import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.rules.Authority;
import dev.resilience.rules.FleetSettings;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.RateLimiterSettings;
import dev.resilience.rules.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;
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

  private final Rulebook rulebook;
  private final Environment environment;
  private final FleetSettings settings;
  private final SavedFleetSize savedSize;

  /** UUID.randomUUID would start the security providers before the application can. */
  private final String member =
      new UUID(
              ThreadLocalRandom.current().nextLong(),
              ThreadLocalRandom.current().nextLong() ^ System.nanoTime())
          .toString();

  private Map<String, Lease> leases = new HashMap<>();

  /**
   * The server is made on the leasing thread, so that the JVM's start does not wait for Jedis to
   * load.
   */
  private @Nullable LeaseServer server;

  /** Whether the shares rest on an assumed number of JVMs, and Redis has not been asked yet. */
  private boolean isSizeAssumed;

  private @Nullable Boolean reachable;
  private volatile boolean stopped;

  Leasing(Rulebook rulebook, FleetSettings settings) {
    this.rulebook = rulebook;
    this.environment = rulebook.environment;
    this.settings = settings;
    this.savedSize = new SavedFleetSize(settings, environment.events);
  }

  /** Divides each limit by the saved number of JVMs. Call it before the thread starts. */
  void assumeSavedSize() {
    isSizeAssumed = true;
    shareEqually(savedSize.read());
  }

  private void shareEqually(int jvms) {
    rulebook.setFleetSize(jvms);
    for (Lease lease : currentLeases()) {
      lease.limiter.takeShare(Math.max(1, lease.whole.limitForPeriod / jvms));
    }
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
    if (server != null) {
      server.disconnect();
    }
  }

  private void renew() {
    if (environment.now() < SET_UP_NANOS && needsDnsOrTls() && currentLeases().isEmpty()) {
      return;
    }
    if (server == null) {
      server = new LeaseServer(settings.redis);
    }
    try {
      // After an outage Redis may not know of the others yet, so only a first try is believed.
      if (isSizeAssumed) {
        isSizeAssumed = false;
        shareEqually(lease(server, Collections.emptyList()));
      }
      rulebook.setFleetSize(lease(server, currentLeases()));
      report(true, "sharing rate limits through Redis at " + settings.server());
    } catch (JedisException e) {
      report(false, describe(e) + ", so this JVM keeps to its last share of each rate limit");
    }
  }

  /** Renews these leases, and returns the number of JVMs. */
  private int lease(LeaseServer redis, List<Lease> asked) {
    List<String> keys = new ArrayList<>(Collections.singletonList(key("members")));
    List<String> arguments = new ArrayList<>(Collections.singletonList(member));
    for (Lease lease : asked) {
      keys.add(key(lease.name));
      lease.addArguments(environment.now(), arguments);
    }
    List<?> granted = redis.lease(keys, arguments);
    for (int i = 0; i < asked.size(); i++) {
      asked.get(i).limiter.takeShare(((Number) granted.get(i + 1)).intValue());
    }
    int jvms = ((Number) granted.get(0)).intValue();
    savedSize.saw(jvms);
    return jvms;
  }

  /** An error's first word is its code, such as WRONGPASS. The rest may quote the request. */
  private String describe(JedisException failure) {
    if (failure instanceof JedisDataException) {
      String code = String.valueOf(failure.getMessage()).split(" ", 2)[0];
      return "Redis at "
          + settings.server()
          + " answers with "
          + (code.matches("[A-Z]{1,20}") ? code : "an error");
    }
    Throwable reason = failure.getCause() != null ? failure.getCause() : failure;
    return "cannot reach Redis at "
        + settings.server()
        + " ("
        + reason.getClass().getSimpleName()
        + ")";
  }

  private boolean needsDnsOrTls() {
    return settings.redis.getScheme().equals("rediss")
        || !Authority.of(settings.redis).host.matches("[0-9.]+|\\[.*");
  }

  /** The braces keep a fleet's keys in one slot of a Redis cluster. */
  private String key(String name) {
    return "resilience:{" + settings.name + "}:" + name;
  }

  /** Returns a lease for each fleet-wide limit in use, and forgets those of retired limiters. */
  private List<Lease> currentLeases() {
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

  private void report(boolean answered, String message) {
    if (reachable == null || reachable != answered) {
      reachable = answered;
      environment.events.emit(Event.of(answered ? Level.INFO : Level.WARN, "fleet", message));
    }
  }
}
