package legacy.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** A HikariCP pool that is given a driver's data source, and so cannot state its own URL. */
public final class PoolsWithoutUrl {
  private PoolsWithoutUrl() {}

  /** The pool connects when it is first used. */
  public static void open(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSourceClassName("org.h2.jdbcx.JdbcDataSource");
    pool.addDataSourceProperty("URL", url);
    pool.setMaximumPoolSize(1);
    Pools.register(url, pool);
  }

  public static void execute(String url, String sql) throws SQLException {
    try (Connection connection = Pools.connect(url);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
