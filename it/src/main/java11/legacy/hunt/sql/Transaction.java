package legacy.hunt.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import javax.sql.DataSource;
import javax.transaction.Status;
import javax.transaction.xa.XAException;
import org.apache.geronimo.transaction.manager.TransactionManagerImpl;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionStatus;

/** One way to begin and end a transaction. A rollback follows any failure, even that of begin. */
abstract class Transaction {
  static final TransactionManagerImpl JTA = newJtaManager();

  abstract void begin() throws Exception;

  abstract void commit() throws Exception;

  abstract void rollBack() throws Exception;

  static Transaction byHand(Connection connection) {
    return new Transaction() {
      @Override
      void begin() throws SQLException {
        connection.setAutoCommit(false);
      }

      @Override
      void commit() throws SQLException {
        connection.commit();
        connection.setAutoCommit(true);
      }

      @Override
      void rollBack() throws SQLException {
        if (!connection.getAutoCommit()) {
          connection.rollback();
          connection.setAutoCommit(true);
        }
      }
    };
  }

  static Transaction inSql(Connection connection) {
    return new Transaction() {
      @Override
      void begin() throws SQLException {
        Sql.execute(connection, "begin");
      }

      @Override
      void commit() throws SQLException {
        Sql.execute(connection, "commit");
      }

      @Override
      void rollBack() throws SQLException {
        Sql.execute(connection, "rollback");
      }
    };
  }

  static Transaction throughSpring(DataSource source) {
    DataSourceTransactionManager manager = new DataSourceTransactionManager(source);
    manager.setRollbackOnCommitFailure(true);
    return new Transaction() {
      private @Nullable TransactionStatus status;

      @Override
      void begin() {
        status = manager.getTransaction(null);
      }

      @Override
      void commit() {
        manager.commit(Objects.requireNonNull(status));
      }

      @Override
      void rollBack() {
        if (status != null && !status.isCompleted()) {
          manager.rollback(status);
        }
      }
    };
  }

  static Transaction throughJta() {
    return new Transaction() {
      @Override
      void begin() throws Exception {
        JTA.begin();
      }

      @Override
      void commit() throws Exception {
        JTA.commit();
      }

      @Override
      void rollBack() throws Exception {
        if (JTA.getStatus() != Status.STATUS_NO_TRANSACTION) {
          JTA.rollback();
        }
      }
    };
  }

  private static TransactionManagerImpl newJtaManager() {
    try {
      return new TransactionManagerImpl();
    } catch (XAException e) {
      throw new IllegalStateException(e);
    }
  }
}
