package dev.resilience.it.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/** Debian's Redis server, with a password, on a free loopback port. It stores nothing. */
public final class Redis implements AutoCloseable {
  public static final String PASSWORD = "s3cret-of-redis";
  private static final Path SERVER = Path.of("/usr/bin/redis-server");

  private final Path folder = Build.newFolder();
  private final int port;
  private Process process;

  public Redis() throws IOException {
    Needs.that(Files.isExecutable(SERVER), "install the package redis-server");
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    start();
  }

  public String url() {
    return "redis://:" + PASSWORD + "@127.0.0.1:" + port;
  }

  public void start() throws IOException {
    process =
        new ProcessBuilder(
                SERVER.toString(),
                "--bind",
                "127.0.0.1",
                "--port",
                "" + port,
                "--save",
                "",
                "--requirepass",
                PASSWORD)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("redis.log").toFile())
            .start();
    Eventually.until(
        "Redis listens",
        () -> {
          try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return probe.isConnected();
          } catch (IOException notYet) {
            return false;
          }
        });
  }

  /** As {@code kill -9} does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
