package dev.resilience.agent.clients.jdbc.connect;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.jdbc.session.Database;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.kind.JdbcUrl;
import java.lang.invoke.MethodType;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** What is known of one {@code DataSource}, which has no standard way to tell its URL. */
final class KnownDataSource {
  private static final WeakIdentityMap<Object, KnownDataSource> ALL = new WeakIdentityMap<>();
  private static final String[] URL_GETTERS = {"getJdbcUrl", "getUrl", "getURL"};

  /**
   * Parts of the class names of the pools that drop a closed connection, by themselves or through
   * the agent.
   */
  private static final String[] DROPPING_POOLS = {
    "com.zaxxer.hikari.",
    ".dbcp",
    "com.mchange.",
    "com.alibaba.druid.",
    ".tomcat.jdbc.pool.",
    "org.mariadb.jdbc.MariaDbPoolDataSource"
  };

  final boolean statesItsUrl;
  final boolean dropsClosedConnections;

  /** Whether it is a driver's own, and so has no pool. */
  final boolean opensEachConnection;

  private volatile Database database;

  /** Whether it only hands on to other data sources, which are then the ones to guard. */
  volatile boolean delegates;

  private KnownDataSource(Object dataSource) {
    String url = statedUrl(dataSource);
    opensEachConnection = OriginAdapter.opensEachConnection(dataSource);
    statesItsUrl = url != null;
    dropsClosedConnections = dropsClosedConnections(dataSource.getClass());
    database = url == null ? Database.behind(dataSource) : Database.at(url);
  }

  private static boolean dropsClosedConnections(Class<?> type) {
    for (String pool : DROPPING_POOLS) {
      if (type.getName().contains(pool)) {
        return true;
      }
    }
    return type.getSuperclass() != null && dropsClosedConnections(type.getSuperclass());
  }

  static KnownDataSource of(Object dataSource) {
    KnownDataSource known = ALL.get(dataSource);
    return known != null ? known : ALL.putIfAbsent(dataSource, new KnownDataSource(dataSource));
  }

  /** Returns null if no getter has the URL, which is then learnt from the first connection. */
  private static @Nullable String statedUrl(Object dataSource) {
    for (String getter : URL_GETTERS) {
      try {
        Object url =
            Access.lookup()
                .findVirtual(dataSource.getClass(), getter, MethodType.methodType(String.class))
                .invoke(dataSource);
        if (url != null && JdbcUrl.isUrl((String) url)) {
          return (String) url;
        }
      } catch (Throwable noSuchGetter) {
        // The next may be there.
      }
    }
    return null;
  }

  Database database() {
    return database;
  }

  void learnFrom(Connection connection, Session session) {
    if (!delegates && !database.hasUrl()) {
      CallStack stack = CallStack.beginOwnCalls();
      try {
        Database learnt = session.database(connection);
        database = learnt.hasUrl() ? learnt : database;
      } finally {
        stack.endOwnCalls();
      }
    }
  }
}
