package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.ApiNames;
import dev.resilience.agent.guard.ActiveRule;
import dev.resilience.agent.guard.ActiveRules;
import dev.resilience.agent.guard.Route;
import dev.resilience.agent.guard.Routes;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.JdbcUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One JDBC URL, and the rules that match it. */
final class Database {
  private static final int MAX_KNOWN = 2000;
  private static final Map<String, Database> BY_URL = new ConcurrentHashMap<>();

  /** Null while all that is known is a data source's class. */
  private final @Nullable JdbcUrl url;

  private final String target;

  private final boolean sqlServer;

  private Database(@Nullable JdbcUrl url, String target, boolean sqlServer) {
    this.sqlServer = sqlServer;
    this.url = url;
    this.target = target;
  }

  static Database at(String url) {
    Database known = BY_URL.get(url);
    if (known == null) {
      JdbcUrl parsed = JdbcUrl.parse(url);
      known =
          new Database(
              parsed,
              parsed.target(),
              url.startsWith("jdbc:sqlserver:") || url.startsWith("jdbc:jtds:"));
      if (BY_URL.size() >= MAX_KNOWN) {
        BY_URL.clear();
      }
      BY_URL.put(url, known);
    }
    return known;
  }

  /** Stands in for a database until its URL is known. */
  static Database behind(Object source) {
    return new Database(null, source.getClass().getName(), false);
  }

  /** Asks the connection, which runs no query in any known driver. */
  static Database of(Connection connection) {
    try {
      String url = connection.getMetaData().getURL();
      return url == null ? behind(connection) : at(url);
    } catch (SQLException | RuntimeException closed) {
      return behind(connection);
    }
  }

  boolean hasUrl() {
    return url != null;
  }

  boolean isSqlServer() {
    return sqlServer;
  }

  Sql read(String sql) {
    return sqlServer ? TransactSql.of(sql) : Sql.of(sql);
  }

  Route route(ActiveRules rules, ApiNames api) {
    return routes(rules, api).route();
  }

  Routes routes(ActiveRules rules, ApiNames api) {
    return rules.derive(Matches.class, Matches::new).routes(this, api);
  }

  /** The matching rules for each database and kind of call, under one rules file. */
  private static final class Matches {
    private final ActiveRules rules;
    private final WeakIdentityMap<Database, Map<ApiNames, Routes>> known = new WeakIdentityMap<>();

    Matches(ActiveRules rules) {
      this.rules = rules;
    }

    Routes routes(Database database, ApiNames api) {
      Map<ApiNames, Routes> byApi = known.get(database);
      byApi = byApi != null ? byApi : known.putIfAbsent(database, new ConcurrentHashMap<>());
      Routes routes = byApi.get(api);
      return routes != null ? routes : byApi.computeIfAbsent(api, key -> match(database, api));
    }

    private Routes match(Database database, ApiNames api) {
      List<ActiveRule> matching = new ArrayList<>();
      JdbcUrl url = database.url;
      for (ActiveRule active : rules.jdbc) {
        if (api.areCoveredBy(active.rule)
            && active.rule.jdbc.stream()
                .anyMatch(pattern -> url == null ? pattern.matchesAll() : pattern.matches(url))) {
          matching.add(active);
        }
      }
      return new Routes(rules, matching, database.target);
    }
  }
}
