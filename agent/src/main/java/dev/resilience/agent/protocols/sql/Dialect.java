package dev.resilience.agent.protocols.sql;

/** A family of databases whose SQL and transactions behave alike. */
public enum Dialect {
  POSTGRESQL("org.postgresql."),
  MYSQL("com.mysql.", "org.mariadb."),
  SQL_SERVER("com.microsoft.sqlserver.", "net.sourceforge.jtds."),
  ORACLE("oracle.jdbc."),
  H2("org.h2."),
  SQLITE("org.sqlite."),
  OTHER;

  @SuppressWarnings("ImmutableEnumChecker") // Nothing writes to it.
  private final String[] driverPackages;

  Dialect(String... driverPackages) {
    this.driverPackages = driverPackages;
  }

  /**
   * Whether a failed statement is sure to leave its transaction whole. SQLite rolls everything back
   * when a change is interrupted, SQL Server does so under XACT_ABORT, and of others nothing is
   * known.
   */
  public boolean undoesOnlyTheStatement(boolean mayWrite) {
    return this == MYSQL || this == ORACLE || this == H2 || (this == SQLITE && !mayWrite);
  }

  /**
   * Whether a statement that the server refuses halfway is sure to leave no row changed. MySQL
   * keeps the rows of a table without transactions, and SQLite those of a statement with {@code OR
   * FAIL}.
   */
  public boolean undoesRefusedWrites() {
    return this == POSTGRESQL || this == ORACLE || this == H2;
  }

  /** The dialect of the driver that a class belongs to, also where that is a shaded copy. */
  public static Dialect ofDriver(String className) {
    for (Dialect dialect : values()) {
      for (String driverPackage : dialect.driverPackages) {
        if (className.contains(driverPackage)) {
          return dialect;
        }
      }
    }
    return OTHER;
  }
}
