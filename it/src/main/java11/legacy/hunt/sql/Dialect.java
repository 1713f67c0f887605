package legacy.hunt.sql;

import legacy.hunt.model.Fault;
import legacy.hunt.model.Setup.Database;

/** The statements of one run, as its database spells them. */
final class Dialect {
  private final Database database;
  private final int run;

  Dialect(Database database, int run) {
    this.database = database;
    this.run = run;
  }

  /** Its first column is the execution's number. */
  String select(int execution, boolean slow) {
    if (!slow) {
      return "select " + execution;
    }
    double seconds = Fault.DELAY_MILLIS / 1000.0;
    return "select "
        + execution
        + choose(
            ", pg_sleep(" + seconds + ")",
            ", sleep(" + seconds + ")",
            ", sleep(1) from system_range(1, " + Fault.DELAY_MILLIS + ")");
  }

  /** Each run of this statement adds a row, as the key has a random part. */
  String insert(int step, int execution) {
    String random = "1 + floor(1e15 * " + choose("random()", "rand()", "rand()") + ")";
    return "insert into entries" + values(step, random, execution);
  }

  String upsert(int step, int execution) {
    String row = " into entries" + values(step, "0", execution);
    return choose(
        "insert" + row + " on conflict (run, step, nonce) do update set execution = " + execution,
        "insert" + row + " on duplicate key update execution = " + execution,
        "merge" + row);
  }

  String lockRow(int row) {
    return "update accounts set balance = 1 where run = " + run + " and account = " + row;
  }

  /** Its first column is 1 if the lock was granted. H2 has no session locks. */
  String lock() {
    return database == Database.POSTGRESQL
        ? "select 1, pg_advisory_lock(" + run + ")"
        : "select get_lock('run" + run + "', 3)";
  }

  String unlock() {
    return database == Database.POSTGRESQL
        ? "select pg_advisory_unlock(" + run + ")"
        : "select release_lock('run" + run + "')";
  }

  private String values(int step, String nonce, int execution) {
    return " values (" + run + ", " + step + ", " + nonce + ", " + execution + ")";
  }

  private String choose(String postgres, String mariaDb, String h2) {
    return database == Database.POSTGRESQL ? postgres : database == Database.MARIADB ? mariaDb : h2;
  }
}
