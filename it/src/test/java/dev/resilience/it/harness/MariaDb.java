package dev.resilience.it.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** MariaDB from Debian's package. The application needs the library set "jdbc-drivers". */
public final class MariaDb extends DatabaseServer {
  private static final String SERVER = "/usr/sbin/mariadbd";
  private static final String SMALL_LOG = "--innodb-log-file-size=8M";

  private MariaDb() {}

  /** Skips the test if it is not installed, so it belongs in {@code @BeforeAll}. */
  public static MariaDb start() {
    Needs.that(
        Files.exists(Path.of(SERVER)),
        "needs MariaDB: apt-get install mariadb-server-core mariadb-client-core");
    MariaDb server = new MariaDb();
    server.install(
        List.of(
            "mariadb-install-db",
            "--no-defaults",
            "--datadir=" + server.folder.resolve("data"),
            "--tmpdir=" + server.folder,
            "--auth-root-authentication-method=normal",
            "--force", // Looks up no host name.
            "--skip-test-db",
            SMALL_LOG));
    return server;
  }

  @Override
  public String url(String database, int throughPort) {
    return "jdbc:mariadb://127.0.0.1:" + throughPort + "/" + database + "?user=root";
  }

  @Override
  List<String> command() {
    return List.of(
        SERVER,
        "--no-defaults",
        "--datadir=" + folder.resolve("data"),
        "--tmpdir=" + folder,
        "--socket=" + folder.resolve("socket"),
        "--port=" + port(),
        "--bind-address=127.0.0.1",
        "--skip-name-resolve",
        "--max-connections=300",
        "--innodb-flush-log-at-trx-commit=2",
        SMALL_LOG);
  }

  @Override
  String stopSignal() {
    return "TERM";
  }

  @Override
  String ownDatabase() {
    return "mysql";
  }
}
