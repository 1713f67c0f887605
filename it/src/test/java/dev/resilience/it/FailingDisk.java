package dev.resilience.it;

import dev.resilience.it.harness.H2;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.h2.api.ErrorCode;
import org.h2.message.DbException;

/** A statement that H2 answers with its own I/O error, on a connection that stays good. */
public final class FailingDisk {
  private static final Map<String, Integer> READS = new ConcurrentHashMap<>();

  private FailingDisk() {}

  /** Prepares the database, and returns the statement. */
  static String install(H2 h2, String database) {
    h2.execute(database, "create alias read_disk for '" + FailingDisk.class.getName() + ".read'");
    return "select read_disk('" + database + "')";
  }

  /** How often the database ran the statement. */
  static int reads(String database) {
    return READS.getOrDefault(database, 0);
  }

  /** Called by H2. */
  public static int read(String database) throws SQLException {
    READS.merge(database, 1, Integer::sum);
    throw DbException.get(ErrorCode.IO_EXCEPTION_1, database).getSQLException();
  }
}
