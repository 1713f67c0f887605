package demo.services;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.h2.jdbcx.JdbcConnectionPool;

/** Service D, on embedded H2. A request for /slow makes every later query take three seconds. */
public final class Warehouse {
  /** The line that it prints for each request for stock. */
  public static final String ACCESS_LOG = "GET /stock";

  /** The line that it prints for each slow query that its database begins. */
  public static final String SLOW_QUERY_LOG = "slow query";

  // More than C can occupy, so that the access log shows requests as they arrive.
  private static final int THREADS = 64;

  private final JdbcConnectionPool pool =
      JdbcConnectionPool.create("jdbc:h2:mem:warehouse", "", "");
  private volatile long queryMillis;

  private Warehouse() throws SQLException {
    pool.setMaxConnections(THREADS);
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("create table stock as select 'teapot' product, 42 quantity");
      statement.execute("create alias pause for 'demo.services.Warehouse.pause'");
    }
  }

  /** Takes its port. */
  public static void main(String[] args) throws IOException, SQLException {
    Warehouse warehouse = new Warehouse();
    new Service(THREADS)
        .page("/stock", warehouse::stock)
        .page("/slow", warehouse::slowDown)
        .serve(args[0]);
  }

  /** A function of the database. */
  public static void pause(long millis) throws InterruptedException {
    if (millis > 0) {
      System.out.println(SLOW_QUERY_LOG);
      Thread.sleep(millis);
    }
  }

  private String stock() throws SQLException {
    System.out.println(ACCESS_LOG);
    try (Connection connection = pool.getConnection();
        PreparedStatement query =
            connection.prepareStatement("select quantity, pause(?) from stock")) {
      query.setLong(1, queryMillis);
      try (ResultSet rows = query.executeQuery()) {
        rows.next();
        return rows.getString(1);
      }
    }
  }

  private String slowDown() {
    queryMillis = 3000;
    return "slow";
  }
}
