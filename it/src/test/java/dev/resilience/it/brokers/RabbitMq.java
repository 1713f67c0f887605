package dev.resilience.it.brokers;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import legacy.brokers.RabbitPublisher;

/** A node of Debian's RabbitMQ with a port mapper of its own, both on free loopback ports. */
public final class RabbitMq extends BrokerServer {
  private static final Path SERVER = Path.of("/usr/lib/rabbitmq/bin/rabbitmq-server");

  /** The node closes a channel that has kept a message for 10 s. */
  private static final String SETTINGS =
      """
      [{rabbit, [{tcp_listeners, [{"127.0.0.1", %d}]},
                 {consumer_timeout, 10000},
                 {channel_tick_interval, 200},
                 {disk_free_limit, 1000000}]},
       {kernel, [{inet_dist_use_interface, {127,0,0,1}}]}].
      """;

  private final Path folder = Build.newFolder();
  private final int mapperPort = Ports.free();
  private final List<Process> processes = new ArrayList<>();

  public RabbitMq() throws IOException {
    super(RabbitPublisher.class);
    Needs.that(Files.isExecutable(SERVER), "install the package rabbitmq-server");
    Files.writeString(folder.resolve("advanced.config"), SETTINGS.formatted(port()));
    Files.writeString(folder.resolve("plugins"), "[].");
    restart();
  }

  @Override
  public void restart() throws IOException {
    try {
      run(Map.of(), "epmd", "-address", "127.0.0.1", "-port", String.valueOf(mapperPort));
      Ports.awaitListening("epmd", mapperPort);
      run(environment(), SERVER.toString());
      Ports.awaitListening("RabbitMQ, whose log is in " + folder + ",", port());
    } catch (IOException | RuntimeException notStarted) {
      stop();
      throw notStarted;
    }
  }

  @Override
  long pid() {
    Process script = processes.get(1);
    return script.children().findFirst().orElseThrow().pid();
  }

  @Override
  public Launch withClient(Launch launch) {
    return launch.libraries(
        "com.rabbitmq:amqp-client:5.25.0", "org.springframework.amqp:spring-rabbit:3.2.7");
  }

  private Map<String, String> environment() {
    return Map.ofEntries(
        Map.entry("HOME", folder.toString()),
        Map.entry("ERL_EPMD_ADDRESS", "127.0.0.1"),
        Map.entry("ERL_EPMD_PORT", String.valueOf(mapperPort)),
        Map.entry("RABBITMQ_NODENAME", "tests@localhost"),
        Map.entry("RABBITMQ_DIST_PORT", String.valueOf(Ports.free())),
        Map.entry("RABBITMQ_CONF_ENV_FILE", folder.resolve("absent").toString()),
        Map.entry("RABBITMQ_CONFIG_FILE", folder.resolve("absent").toString()),
        Map.entry("RABBITMQ_ADVANCED_CONFIG_FILE", folder.resolve("advanced.config").toString()),
        Map.entry("RABBITMQ_ENABLED_PLUGINS_FILE", folder.resolve("plugins").toString()),
        Map.entry("RABBITMQ_MNESIA_BASE", folder.resolve("data").toString()),
        Map.entry("RABBITMQ_LOG_BASE", folder.toString()),
        Map.entry(
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS",
            "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none"));
  }

  private void run(Map<String, String> environment, String... command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output-" + processes.size() + ".txt").toFile());
    builder.environment().putAll(environment);
    processes.add(builder.start());
  }

  public String log() throws IOException {
    return Files.readString(folder.resolve("tests@localhost.log"));
  }

  /** The server is a script that runs Erlang as its child. */
  @Override
  public void stop() {
    for (Process process : processes) {
      List<ProcessHandle> children = process.descendants().toList();
      children.forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().onExit().join();
    }
    processes.clear();
  }
}
