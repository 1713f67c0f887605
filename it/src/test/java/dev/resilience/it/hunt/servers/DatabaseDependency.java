package dev.resilience.it.hunt.servers;

import dev.resilience.it.hunt.generate.Scenario;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Report;
import legacy.hunt.model.Setup.Database;

/** One run's way to its database. */
public final class DatabaseDependency implements Dependency {
  private final Databases databases;
  private final Database database;
  private final int run;
  private final boolean locks;
  private final FaultyLink link;

  public DatabaseDependency(Databases databases, Scenario scenario, int run, Faults faults)
      throws SQLException {
    this.databases = databases;
    this.run = run;
    database = scenario.setup().database;
    locks = scenario.has(Kind.SESSION_LOCK);
    if (scenario.has(Kind.LOCK_ROW)) {
      databases.execute(
          database, "insert into accounts values (%d, 0, 0), (%<d, 1, 0)".formatted(run));
    }
    link = new FaultyLink(databases.port(database), faults);
  }

  @Override
  public List<String> addresses() {
    return List.of(databases.url(database, link.port.number()));
  }

  @Override
  public Map<String, String> placeholders() {
    return Map.of("<database>", link.port.address());
  }

  @Override
  public Records records(Report report) throws SQLException {
    boolean holdsLock = locks && databases.isLocked(database, run);
    return new Records(databases.entries(database, run), false, List.of(), holdsLock);
  }

  @Override
  public void close() throws IOException {
    link.close();
  }
}
