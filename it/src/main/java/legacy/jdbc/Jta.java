package legacy.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import javax.transaction.RollbackException;
import javax.transaction.TransactionManager;
import org.apache.commons.dbcp2.managed.BasicManagedDataSource;
import org.apache.geronimo.transaction.manager.TransactionManagerImpl;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.xa.PGXADataSource;

/** JTA transactions, with a real transaction manager. */
public final class Jta {
  private Jta() {}

  /**
   * Runs the statements on the databases in turn, swallows the errors, and commits.
   *
   * @param threads the name of the thread for each statement, and then for the commit
   */
  public static List<String> run(List<String> urls, List<String> statements, List<String> threads)
      throws Exception {
    TransactionManager manager = new TransactionManagerImpl();
    List<XAConnection> connections = new ArrayList<>();
    List<Connection> handles = new ArrayList<>();
    List<String> outcomes = new ArrayList<>();
    try {
      manager.begin();
      for (String url : urls) {
        XAConnection connection = source(url).getXAConnection();
        connections.add(connection);
        handles.add(connection.getConnection());
        manager.getTransaction().enlistResource(connection.getXAResource());
      }
      for (int i = 0; i < statements.size(); i++) {
        Thread.currentThread().setName(threads.get(i));
        outcomes.add(execute(handles.get(i % handles.size()), statements.get(i)));
      }
      Thread.currentThread().setName(threads.get(statements.size()));
      manager.commit();
      outcomes.add("committed");
    } catch (RollbackException e) {
      outcomes.add("rolled back");
    } finally {
      for (XAConnection connection : connections) {
        connection.close();
      }
    }
    return outcomes;
  }

  private static XADataSource source(String url) throws SQLException {
    if (url.startsWith("jdbc:mariadb:")) {
      return new MariaDbDataSource(url);
    }
    PGXADataSource source = new PGXADataSource();
    source.setUrl(url);
    return source;
  }

  private static String execute(Connection handle, String sql) {
    try (Statement statement = handle.createStatement()) {
      statement.execute(sql);
      return "ok";
    } catch (SQLException e) {
      return "!" + e.getSQLState();
    }
  }

  /** Runs two statements on a pool that lends a new handle for each, on threads of these names. */
  public static List<String> runPooled(String url, String sql, String first, String second)
      throws Exception {
    TransactionManagerImpl manager = new TransactionManagerImpl();
    List<String> outcomes = new ArrayList<>();
    try (BasicManagedDataSource pool = new BasicManagedDataSource()) {
      pool.setTransactionManager(manager);
      pool.setUrl(url);
      manager.begin();
      for (String thread : new String[] {first, second}) {
        Thread.currentThread().setName(thread);
        try (Connection handle = pool.getConnection()) {
          outcomes.add(execute(handle, sql));
        }
      }
      manager.commit();
    }
    return outcomes;
  }
}
