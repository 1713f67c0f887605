package legacy.bench.shop;

import java.util.Objects;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

@Repository
class SqlStock implements Stock {
  private final JdbcTemplate database;

  SqlStock(JdbcTemplate database) {
    this.database = database;
  }

  @Override
  public int count() {
    return Objects.requireNonNull(database.queryForObject("select 42", Integer.class));
  }
}
