package dev.resilience.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** WildFly's own distribution, which Maven fetches, started by its own script. */
public final class WildFly {
  private static final String VERSION = "39.0.1.Final";

  private WildFly() {}

  /** Makes a server's folder, with the configuration that WildFly ships and no deployment. */
  public static Path newServer() throws IOException, InterruptedException {
    Path base = Build.newFolder();
    Path configuration = Files.createDirectory(base.resolve("configuration"));
    Files.createDirectory(base.resolve("deployments"));
    try (Stream<Path> files = Files.list(home().resolve("standalone/configuration"))) {
      for (Path file : files.toList()) {
        Files.copy(file, configuration.resolve(file.getFileName()));
      }
    }
    return base;
  }

  /** Starts that server with the agent in this variable of the script. It listens on loopback. */
  public static Jvm start(Path base, String variable, int httpPort)
      throws IOException, InterruptedException {
    Path stdout = base.resolve("stdout.txt");
    Path stderr = base.resolve("stderr.txt");
    ProcessBuilder script =
        new ProcessBuilder(
                "sh",
                home().resolve("bin/standalone.sh").toString(),
                "-Djboss.http.port=" + httpPort,
                "-Djboss.https.port=0",
                "-Djboss.management.http.port=0")
            .directory(base.toFile())
            .redirectOutput(stdout.toFile())
            .redirectError(stderr.toFile());
    Map<String, String> environment = script.environment();
    environment.put("JAVA_HOME", Jdks.running().toString());
    environment.put("JBOSS_BASE_DIR", base.toString());
    environment.put("LAUNCH_JBOSS_IN_BACKGROUND", "true"); // The script then passes signals on.
    environment.put("JAVA_OPTS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx512m");
    environment.merge(variable, " -javaagent:" + Build.agentJar() + "=rules.yml", String::concat);
    return new Jvm(new Jvm.Started(script.start(), base, stdout, stderr, List.of()));
  }

  private static Path home() throws IOException, InterruptedException {
    Path home = Build.librariesFolder().resolve("wildfly-" + VERSION);
    if (!Files.exists(home)) {
      Path unpacked = Build.newFolder();
      Path zip = Libraries.jars("org.wildfly:wildfly-dist:" + VERSION + "::zip").get(0);
      ProcessBuilder unzip =
          new ProcessBuilder(Jdks.running().resolve("bin/jar").toString(), "xf", zip.toString());
      assertThat(unzip.directory(unpacked.toFile()).start().waitFor()).isZero();
      Files.createDirectories(home.getParent());
      Files.move(unpacked.resolve(home.getFileName()), home);
    }
    return home;
  }
}
