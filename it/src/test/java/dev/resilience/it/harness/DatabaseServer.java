package dev.resilience.it.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real database server, as a child process on a temporary folder and a loopback port. */
public abstract class DatabaseServer implements AutoCloseable {
  /** The servers refuse to run as root. */
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  final Path folder = Io.get(() -> Files.createTempDirectory("resilience-db-"));
  private final int port = freePort();
  private final Thread onExit = new Thread(this::remove);
  private volatile @Nullable Process process;

  DatabaseServer() {}

  /** The command that runs the server in the foreground. */
  abstract List<String> command();

  /** The signal on which it drops its connections and shuts down. */
  abstract String stopSignal();

  /** A database that is always there. */
  abstract String ownDatabase();

  /** With user and password, through this port: the server's own or a {@link Relay}'s. */
  public abstract String url(String database, int throughPort);

  public String url(String database) {
    return url(database, port);
  }

  public int port() {
    return port;
  }

  public void createDatabase(String name) {
    Io.run(
        () -> {
          try (Connection connection = DriverManager.getConnection(url(ownDatabase()));
              Statement statement = connection.createStatement()) {
            statement.execute("create database " + name);
          }
        });
  }

  /** Starts it again, on the same port and data, and waits until it answers. */
  public void up() {
    Process started = spawn(command());
    process = started;
    Eventually.until("the database answers", () -> !started.isAlive() || answers());
    if (!started.isAlive()) {
      throw new AssertionError("the database did not start\n" + output());
    }
  }

  /** Shuts it down, with whatever its clients were doing. */
  public void down() {
    Process running = Objects.requireNonNull(process);
    Signals.send(stopSignal(), running.pid());
    Eventually.until("the database has stopped", () -> !running.isAlive());
  }

  /** Suspends its processes. Connections stay open, and nothing is answered. */
  public void freeze() {
    Process running = Objects.requireNonNull(process);
    Signals.freeze(running.pid()); // First, so that it forks no more.
    running.descendants().forEach(child -> Signals.freeze(child.pid()));
  }

  public void thaw() {
    Process running = Objects.requireNonNull(process);
    running.descendants().forEach(child -> Signals.thaw(child.pid()));
    Signals.thaw(running.pid());
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    remove();
  }

  /** Runs the command that makes the data folder, then the server. */
  final void install(List<String> command) {
    Runtime.getRuntime().addShutdownHook(onExit);
    if (IS_ROOT) {
      var users = folder.getFileSystem().getUserPrincipalLookupService();
      Io.run(() -> Files.setOwner(folder, users.lookupPrincipalByName("nobody")));
    }
    if (Io.get(spawn(command)::waitFor) != 0) {
      throw new AssertionError(command.get(0) + " failed\n" + output());
    }
    up();
  }

  private void remove() {
    Process running = process;
    if (running != null && running.isAlive()) {
      thaw();
      Signals.send(stopSignal(), running.pid());
      Io.run(running::waitFor);
    }
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> Io.run(() -> Files.delete(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Process spawn(List<String> command) {
    List<String> all = new ArrayList<>();
    if (IS_ROOT) {
      all.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    all.addAll(command);
    return Io.get(
        () ->
            new ProcessBuilder(all)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output.txt").toFile())
                .start());
  }

  private String output() {
    return Io.get(() -> Files.readString(folder.resolve("output.txt")));
  }

  private boolean answers() {
    try {
      DriverManager.getConnection(url(ownDatabase())).close();
      return true;
    } catch (SQLException notYet) {
      return false;
    }
  }

  /** Below the range that the system hands out, so that it stays free while the server is down. */
  private static int freePort() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        // Another will be free.
      }
    }
  }
}
