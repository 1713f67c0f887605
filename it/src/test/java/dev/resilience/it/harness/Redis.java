package dev.resilience.it.harness;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;
import redis.clients.jedis.exceptions.JedisException;

/** Debian's Redis server, on a free loopback port. */
public final class Redis implements AutoCloseable {
  public static final String PASSWORD = "s3cret-of-redis";
  private static final Path SERVER = Path.of("/usr/bin/redis-server");

  private final Path folder = Build.newFolder();
  private final List<String> options;
  private final int port = freePort();
  private Process process;

  /** Starts a server with a password, which stores nothing. */
  public Redis() throws IOException {
    this(List.of("--requirepass", PASSWORD));
  }

  /** Starts a server with these options alone. */
  public Redis(List<String> options) throws IOException {
    Needs.that(Files.isExecutable(SERVER), "install the package redis-server");
    this.options = options;
    start();
  }

  public static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  public int port() {
    return port;
  }

  public String url() {
    return "redis://:" + PASSWORD + "@127.0.0.1:" + port;
  }

  /** Opens a connection of the test's own, which the test closes. */
  public Jedis connect() {
    Jedis jedis = new Jedis("127.0.0.1", port, (int) Eventually.PATIENCE.toMillis());
    if (options.contains(PASSWORD)) {
      jedis.auth(PASSWORD);
    }
    return jedis;
  }

  /** Returns once the server answers, and so has loaded what it had stored. */
  public void start() throws IOException {
    List<String> command = new ArrayList<>(List.of(SERVER.toString(), "--save", ""));
    command.addAll(List.of("--bind", "127.0.0.1", "--port", "" + port));
    command.addAll(options);
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(folder.resolve("redis.log").toFile()))
            .start();
    Eventually.until(
        "Redis answers",
        () -> {
          try (Jedis jedis = connect()) {
            return jedis.ping().equals("PONG");
          } catch (JedisException notYet) {
            return false;
          }
        });
  }

  /**
   * Ends the server once its clients have read the reply to each write that it has run. Lettuce by
   * itself sends a command again if the connection ends before that.
   */
  public void stop() {
    try (Jedis jedis = connect()) {
      jedis.clientPause(2 * Eventually.PATIENCE.toMillis(), ClientPauseMode.WRITE);
      jedis.ping(); // Its reply is sent after those of all earlier commands.
    }
    Eventually.until("the clients have read their replies", () -> !hasUnreadReplies());
    process.destroy();
    process.onExit().join();
  }

  /** The columns are a socket's number, its two addresses, its state, and its two queues. */
  private boolean hasUnreadReplies() {
    String peer = ":%04X".formatted(port);
    return Stream.of("tcp", "tcp6")
        .map(table -> Path.of("/proc/net", table))
        .filter(Files::exists)
        .flatMap(table -> Io.get(() -> Files.readAllLines(table)).stream())
        .map(line -> line.strip().split(" +", -1))
        .anyMatch(row -> row[2].endsWith(peer) && !row[4].endsWith(":00000000"));
  }

  /** Suspends the process. The kernel goes on accepting connections and bytes for it. */
  public void freeze() {
    Signals.freeze(process.pid());
  }

  public void thaw() {
    Signals.thaw(process.pid());
  }

  /** As {@code kill -9} does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
