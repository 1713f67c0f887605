package dev.resilience.it.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Libraries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs the tests of Commons Net that start their own servers and connect over loopback. */
@EnabledIfSystemProperty(named = "commonsNet", matches = "true")
class CommonsNetIT {
  private static final String TESTS = "commons-net:commons-net:3.11.1:tests";
  private static final String TIME = "time.TimeTCPClientTest";
  private static final String[] CLASSES = {
    TIME, "telnet.TelnetClientTest", "ftp.FTPClientTransferModeTest", "ftp.FTPSClientTest"
  };

  /** The servers for Telnet and Time take the first free ports from 3333. */
  private static final String RULES =
      """
      policies:
        far: {timeout: 10m, circuitBreaker: true, bulkhead: true, rateLimiter: {limitForPeriod: 100000}}
      rules:
        - {name: exact, tcp: [%s], policy: far, idleTimeout: 10m}
        - {name: rest, tcp: "*", policy: far}
      """
          .formatted(
              IntStream.range(3333, 3343)
                  .mapToObj(port -> "'127.0.0.1:" + port + "', 'localhost:" + port + "'")
                  .collect(Collectors.joining(", ")));

  @Test
  void limitsThatAreNeverReachedChangeNoResult() throws IOException {
    List<String> plain = results(App.plain(), CLASSES);
    System.out.println(
        plain.size() + " tests and classes, of which these failed: " + failed(plain));

    assertThat(plain.size() - failed(plain).size()).isGreaterThan(30);
    assertThat(results(App.withRules(RULES), CLASSES)).isEqualTo(plain);
  }

  @Test
  void theRulesDoReachThoseTests() throws IOException {
    String closed = RULES.replace("far: {", "far: {mode: forcedOpen, ");

    assertThat(failed(results(App.withRules(closed), TIME))).isNotEmpty();
  }

  private static List<String> failed(List<String> results) {
    return results.stream().filter(result -> !result.endsWith("[OK]")).toList();
  }

  /** Returns each test's name with its outcome. */
  private static List<String> results(Launch launch, String... classes) throws IOException {
    Path folder = Build.newFolder();
    // Some of the tests read their resources as files, from where Maven would have put them.
    Path unpacked = folder.resolve("target/test-classes");
    Zip.unpack(Libraries.jars(TESTS).get(0), Files.createDirectories(unpacked));
    List<String> arguments =
        new ArrayList<>(List.of("org.junit.platform.console.ConsoleLauncher", "execute"));
    arguments.addAll(List.of("--details=tree", "--details-theme=ascii", "--disable-ansi-colors"));
    for (String name : classes) {
      arguments.add("--select-class=org.apache.commons.net." + name);
    }
    launch
        .in(folder)
        .classPath(unpacked)
        .jars("org.junit.platform:junit-platform-console-standalone:1.14.5")
        .libraries(
            "commons-net:commons-net:3.11.1",
            "org.apache.ftpserver:ftpserver-core:1.2.0",
            "commons-io:commons-io:2.16.1",
            "org.apache.commons:commons-lang3:3.14.0");
    try (Jvm tests = launch.run(arguments.toArray(String[]::new))) {
      ProcessHandle.of(tests.pid()).ifPresent(process -> process.onExit().join());
      return tests
          .stdout()
          .lines()
          .filter(line -> line.matches("[ |]{4,}[+']-- .* \\[(OK|X|A|S)].*"))
          .map(line -> line.replaceFirst(".*?-- (.*? \\[(OK|X|A|S)]).*", "$1"))
          .toList();
    }
  }
}
