package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Routes;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.kind.JdbcUrl;
import dev.resilience.rules.kind.Kinds;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One JDBC URL, and the rules that match it. */
public final class Database {
  private static final int MAX_KNOWN = HeapBudget.SMALL_CACHE.count(2048, 2000);
  private static final Map<String, Database> BY_URL = new ConcurrentHashMap<>();

  /** How many threads wait on pools whose database is not known yet. */
  private static final LongAdder BORROWERS_OF_UNKNOWN = new LongAdder();

  /** The last rules that had no idle timeout, since every row asks. Threads race to set it. */
  private static @Nullable ActiveRules withoutIdleTimeout;

  /** How many threads wait on its pools. */
  public final LongAdder borrowers;

  /** Null while all that is known is a data source's class. */
  private final @Nullable JdbcUrl url;

  private final String target;

  /** The last answer of {@link #around}, so that most connections share their matching rules. */
  private volatile @Nullable Database lastWrapped;

  private Database(@Nullable JdbcUrl url, String target) {
    this.url = url;
    borrowers = url == null ? BORROWERS_OF_UNKNOWN : new LongAdder();
    this.target = target;
  }

  public static Database at(String url) {
    Database known = BY_URL.get(url);
    if (known == null) {
      JdbcUrl parsed = JdbcUrl.parse(url);
      known = new Database(parsed, parsed.target());
      if (BY_URL.size() >= MAX_KNOWN) {
        BY_URL.clear();
      }
      BY_URL.put(url, known);
    }
    return known;
  }

  /** Stands in for a database until its URL is known. */
  public static Database behind(Object source) {
    return new Database(null, source.getClass().getName());
  }

  /** Asks the connection, which runs no query in any known driver. */
  static Database of(Connection handle, @Nullable Connection physical) {
    try {
      // Under replication, MySQL's driver gives each of its connections a URL that names no host.
      Object withAllHosts =
          Fields.get(Fields.follow(physical, "realProxy", "connectionUrl"), "getDatabaseUrl");
      String url = withAllHosts != null ? (String) withAllHosts : handle.getMetaData().getURL();
      return url == null ? behind(handle) : at(url);
    } catch (SQLException | RuntimeException closed) {
      return behind(handle);
    }
  }

  /**
   * Where a connection leads that was asked for by this URL. A wrapper's URL may name no host,
   * which the URL that it passed to the real driver then does.
   */
  Database around(@Nullable Database inner) {
    if (url == null
        || url.namesServers()
        || inner == null
        || inner.url == null
        || !inner.url.namesServers()) {
      return this;
    }
    Database last = lastWrapped;
    if (last == null || !last.target.equals(inner.target)) {
      last = new Database(url.around(inner.url), inner.target);
      lastWrapped = last;
    }
    return last;
  }

  /** Whether a thread waits on a pool that may be opening a connection to this database. */
  public boolean mayHaveBorrowers() {
    return borrowers.sum() > 0 || BORROWERS_OF_UNKNOWN.sum() > 0;
  }

  public boolean hasUrl() {
    return url != null;
  }

  public Route route(ActiveRules rules, ApiNames api) {
    return routes(rules, api).route();
  }

  public Routes routes(ActiveRules rules, ApiNames api) {
    Matches matches = rules.derive(Matches.class, unused -> new Matches());
    Map<ApiNames, Routes> byApi = matches.known.get(this);
    byApi = byApi != null ? byApi : matches.known.putIfAbsent(this, new ConcurrentHashMap<>());
    Routes routes = byApi.get(api);
    if (routes == null) {
      routes = match(rules, api);
      byApi.put(api, routes);
    }
    return routes;
  }

  private Routes match(ActiveRules rules, ApiNames api) {
    List<ActiveRule> matching =
        rules.matching(
            Kinds.JDBC, pattern -> url == null ? pattern.matchesAll() : pattern.matches(url));
    matching.removeIf(active -> !api.areCoveredBy(active.rule));
    if (url == null) { // A database whose URL is not known yet may be one of the exceptions.
      matching.removeIf(active -> !active.rule.selector.except(Kinds.JDBC).isEmpty());
    }
    return new Routes(rules, matching, target);
  }

  /** Whether any rule bounds the wait for a row or a commit. */
  public static boolean anyHasIdleTimeout(ActiveRules rules) {
    if (rules == withoutIdleTimeout) {
      return false;
    }
    List<ActiveRule> all = rules.of(Kinds.JDBC);
    for (int i = 0; i < all.size(); i++) {
      if (all.get(i).rule.idleTimeout != null) {
        return true;
      }
    }
    withoutIdleTimeout = rules;
    return false;
  }

  /** The matching rules for each database and kind of call, under one rules file. */
  private static final class Matches {
    final WeakIdentityMap<Database, Map<ApiNames, Routes>> known = new WeakIdentityMap<>();
  }
}
