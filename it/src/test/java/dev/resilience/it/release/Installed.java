package dev.resilience.it.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import legacy.http.JdkHttp;

/** A jar under another name, with its rules, in a read-only folder outside the checkout. */
final class Installed {
  private Installed() {}

  static void assertDoesItsJob(Path built, Path outside) throws IOException {
    Path folder = Files.createDirectories(outside.resolve("Program Files/100% safe #1"));
    Path work = Files.createDirectories(outside.resolve("work"));
    Path jar = Files.copy(built, folder.resolve("our guard.jar"));
    try (Server server = Server.start()) {
      Path rules =
          Files.writeString(
              folder.resolve("rules.yml"),
              """
              admin: {port: 0}
              rules:
                - name: prices
                  http: "%s"
                  timeout: 1m
                  retry: {maxAttempts: 2, waitDuration: 1ms}
                  circuitBreaker: {slidingWindowSize: 4, failureRateThreshold: 75%%, waitDurationInOpenState: 1h}
              """
                  .formatted(server.address()));
      for (Path path : new Path[] {jar, rules, folder}) {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("r-xr-xr-x"));
      }
      FileTime untouched = Files.getLastModifiedTime(folder);

      assertProtects(jar, work, server);
      assertThat(output(jar, work, "check", rules.toString())).contains("prices");
      assertThat(output(jar, work, "--version"))
          .matches("resilience-agent \\d+\\.\\d+\\.\\d+\\S*\\s+");

      // Root may write there all the same.
      assertThat(Files.getLastModifiedTime(folder)).isEqualTo(untouched);
    } finally {
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    }
  }

  private static void assertProtects(Path jar, Path work, Server server) throws IOException {
    server.on("/flaky", Reply.status(503), Reply.ok("hello"));
    server.on("/down", request -> Reply.status(503));
    try (App app = App.plain().in(work).flags("-javaagent:" + jar + "=strict").start()) {
      assertThat(app.call(JdkHttp.class, "get", server.url("/flaky")).text())
          .isEqualTo("200 hello");
      assertThat(app.call(JdkHttp.class, "get", server.url("/down")).text()).startsWith("503");
      assertThat(app.call(JdkHttp.class, "get", server.url("/down")).rejected()).isTrue();
      assertThat(server.requests("/down")).hasSize(2);
      app.awaitLog("prices", "CLOSED -> OPEN");

      URI admin = URI.create(app.awaitLog("dashboard at").replaceFirst(".* http:", "http:"));
      assertThat(get(admin.resolve("/uplot/uPlot.min.css"))).contains(".uplot");
      assertThat(get(admin.resolve("/metrics"))).contains("resilience4j_circuitbreaker_state");
    }
  }

  private static String get(URI page) throws IOException {
    try (InputStream in = page.toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static String output(Path jar, Path work, String... arguments) {
    String[] words =
        Stream.concat(Stream.of("-jar", jar.toString()), Stream.of(arguments))
            .toArray(String[]::new);
    try (Jvm command = App.plain().in(work).run(words)) {
      assertThat(command.awaitExit()).as("%s", command).isZero();
      return command.stdout();
    }
  }
}
