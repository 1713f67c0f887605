package dev.resilience.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.limits.Shortage;
import org.junit.jupiter.api.Test;

class ShortageIT {
  private static final String RULES =
      """
      admin: {port: 0}
      rules:
        - {name: call, method: legacy.limits.Shortage.call, mode: forcedOpen}
        - {name: never, method: legacy.limits.Shortage.never, timeout: 1s}
      """;

  /** The JVM itself complains when it has no heap in which to show a class to any agent. */
  private static App withSmallHeap() {
    return App.withRules(RULES).flags("-Xmx32m").tolerating("JPLISAgent.c").start();
  }

  @Test
  void reloadsTheLogAndEveryThreadOutliveAFullHeap() {
    try (App app = withSmallHeap()) {
      app.awaitLog("dashboard at");

      app.call(Shortage.class, "fillHeap").value();
      app.rewriteRules(RULES.replace("forcedOpen", "off"));

      app.awaitLog("reloaded");
      assertThat(app.call(Shortage.class, "call").text()).isEqualTo("ran");
      assertThat(app.threads())
          .contains(
              "resilience-rules",
              "resilience-ask",
              "resilience-housekeeper",
              "resilience-log",
              "resilience-admin",
              "resilience-watchdog");
    }
  }

  @Test
  void aTimeoutThatIsDueWhileTheHeapIsFullComesOnceThereIsRoom() {
    try (App app = withSmallHeap()) {
      assertThat(app.call(Shortage.class, "fillHeapDuringACall").text()).contains("timeout of 1s");
    }
  }

  @Test
  void noClientsInitializerIsLeftForATimeOfTrouble() throws IOException {
    String rules =
        Stream.of("http jdbc grpc redis mongodb kafka jms amqp ldap smtp".split(" "))
            .map("  - {name: %1$s, %1$s: '*', timeout: 1s}\n"::formatted)
            .collect(Collectors.joining());
    String others =
        """
          - {name: tcp, tcp: '127.0.0.1:9', timeout: 1s}
          - {name: limit, method: legacy.Absent.call, bulkhead: true}
          - {name: inbound, inbound: /orders, bulkhead: true}
        """;
    try (FileSystem jar = FileSystems.newFileSystem(Build.agentJar());
        App app = App.withRules(RULES + rules + others).flags("-Xlog:class+init").start()) {
      List<String> listed =
          Files.readAllLines(
              jar.getPath("resilience-isolated/dev/resilience/agent/initializers.txt"));
      listed.removeIf(name -> !name.matches(".*/agent/(clients|protocols)/(?!http/queue/).*"));

      assertThat(listed).contains("dev/resilience/agent/protocols/messaging/SuspectedHangs");
      for (String name : listed) {
        Eventually.until(name, () -> app.stdout().contains("Initializing '" + name + "'"));
      }
    }
  }

  @Test
  void classesAreInitializedAheadOfAFirstCallFromAFullStack() {
    try (App app =
        App.withRules(RULES).flags("-Xlog:class+init").tolerating("JPLISAgent.c").start()) {
      for (String unused :
          List.of("guard/deadline/Interrupts", "clients/method/fallback/MethodFallbacks")) {
        String line = "Initializing 'dev/resilience/agent/" + unused + "'";
        Eventually.until(line, () -> app.stdout().contains(line));
      }

      app.call(Shortage.class, "callFromAFullStack");

      assertThat(app.call(Shortage.class, "call").rejected()).isTrue();
    }
  }
}
