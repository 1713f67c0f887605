package legacy.hosts.boot;

import legacy.methods.Runs;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

class SqlLedger implements Ledger {
  private final JdbcTemplate database;

  SqlLedger(JdbcTemplate database) {
    this.database = database;
  }

  @Override
  @Transactional
  public void book(String account, int failures) {
    write(account, failures);
  }

  @Override
  @Transactional
  public void post(String account, int failures) {
    write(account, failures);
  }

  private void write(String account, int failures) {
    database.update("insert into ledger values (?)", account);
    if (Runs.note(account) <= failures) {
      throw new IllegalStateException("half done");
    }
  }
}
