package dev.resilience.it.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Needs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A cluster of two Redis servers on loopback. At first the second has all the keys. */
final class RedisCluster implements AutoCloseable {
  private static final String SERVER = "/usr/bin/redis-server";

  final Node first;
  final Node second;

  record Node(int port, int bus, Process process) {
    /** Gives the answer to a command, whose words have spaces between them. */
    String ask(String command) throws IOException {
      List<String> words =
          new ArrayList<>(List.of("redis-cli", "-h", "127.0.0.1", "-p", "" + port));
      words.addAll(List.of(command.split(" ", -1)));
      Process client = new ProcessBuilder(words).redirectErrorStream(true).start();
      return new String(client.getInputStream().readAllBytes(), UTF_8).trim();
    }

    void kill() {
      process.destroyForcibly().onExit().join();
    }
  }

  RedisCluster() throws IOException {
    Needs.that(Files.isExecutable(Path.of(SERVER)), "install the package redis-server");
    first = start();
    second = start();
  }

  /** Has the nodes meet, and waits until they serve. */
  void form() throws IOException {
    for (Node node : List.of(first, second)) {
      Eventually.until("Redis answers", () -> node.ask("PING").equals("PONG"));
    }
    second.ask("CLUSTER ADDSLOTSRANGE 0 16383");
    first.ask("CLUSTER MEET 127.0.0.1 " + second.port + " " + second.bus);
    for (Node node : List.of(first, second)) {
      Eventually.until(
          "the cluster is whole", () -> node.ask("CLUSTER INFO").contains("cluster_state:ok"));
    }
  }

  private static Node start() throws IOException {
    int port;
    int bus;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
      bus = other.getLocalPort();
    }
    Path folder = Build.newFolder();
    Files.writeString(
        folder.resolve("redis.conf"),
        """
        bind 127.0.0.1
        port %d
        cluster-port %d
        cluster-enabled yes
        cluster-node-timeout 600000
        save ""
        """
            .formatted(port, bus));
    return new Node(
        port,
        bus,
        new ProcessBuilder(SERVER, "redis.conf")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("redis.log").toFile())
            .start());
  }

  @Override
  public void close() {
    first.kill();
    second.kill();
  }
}
