package legacy.hosts.shop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** A stateless session bean, by its deployment descriptor. Each call runs in a JTA transaction. */
public class Teller {
  private static final AtomicInteger QUOTES = new AtomicInteger();

  @SuppressWarnings("BanJNDI") // The names are this class's own.
  private static DataSource source(String name) throws NamingException {
    return InitialContext.doLookup("java:/" + name);
  }

  public String query(String sql) throws NamingException, SQLException {
    try (Connection connection = source("bank").getConnection();
        Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return "done";
      }
      ResultSet rows = statement.getResultSet();
      rows.next();
      return rows.getString(1);
    }
  }

  /** Fails until its third run. */
  public String quote() {
    if (QUOTES.incrementAndGet() < 3) {
      throw new UncheckedIOException(new IOException("no quote yet"));
    }
    return "quoted in run " + QUOTES.get();
  }

  /** Makes the first half of a transfer, and fails before the second. */
  public String transfer() throws NamingException, SQLException {
    query("insert into ledger values (nextval('attempts'))");
    throw new UncheckedIOException(new IOException("the other bank is down"));
  }

  /**
   * Calls past the container, so that the rule applies inside the transaction and not around it.
   */
  public String transferInside() throws NamingException, SQLException {
    return transfer();
  }

  /**
   * Asks a pool of one connection for more, outside any transaction. Gives each failure's message.
   */
  public static List<String> exhaustPool() throws NamingException, SQLException {
    List<String> failures = new ArrayList<>();
    try (Connection held = source("small").getConnection()) {
      for (int i = 0; i < 3 && !held.isClosed(); i++) {
        try {
          source("small").getConnection().close();
        } catch (SQLException e) {
          failures.add(e.getMessage());
        }
      }
    }
    return failures;
  }
}
