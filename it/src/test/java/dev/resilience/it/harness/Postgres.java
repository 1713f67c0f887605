package dev.resilience.it.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * PostgreSQL from Debian's package, with a database named postgres. The application needs the
 * library set "jdbc-drivers".
 */
public final class Postgres extends DatabaseServer {
  private final Path programs;

  private Postgres(Path programs) {
    this.programs = programs;
  }

  /** Skips the test if it is not installed, so it belongs in {@code @BeforeAll}. */
  public static Postgres start() {
    Optional<Path> programs =
        Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
            .flatMap(Arrays::stream)
            .map(version -> version.toPath().resolve("bin"))
            .filter(bin -> Files.exists(bin.resolve("initdb")))
            .max(Comparator.naturalOrder());
    Needs.that(programs.isPresent(), "needs PostgreSQL: apt-get install postgresql");
    Postgres server = new Postgres(programs.orElseThrow());
    server.install(
        List.of(
            server.programs.resolve("initdb").toString(),
            "--pgdata=data",
            "--username=app",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync"));
    return server;
  }

  @Override
  public String url(String database, int throughPort) {
    return "jdbc:postgresql://127.0.0.1:" + throughPort + "/" + database + "?user=app";
  }

  @Override
  List<String> command() {
    return List.of(
        programs.resolve("postgres").toString(),
        "-D",
        "data",
        "--port=" + port(),
        "--listen_addresses=127.0.0.1",
        "--unix_socket_directories=",
        "--max_connections=300",
        "--max_prepared_transactions=10",
        "--deadlock_timeout=50ms",
        "--fsync=off");
  }

  @Override
  String stopSignal() {
    return "INT";
  }

  @Override
  String ownDatabase() {
    return "postgres";
  }
}
