package dev.resilience.agent.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LogPageTest {
  private static final Pattern EVENT =
      Pattern.compile("Event\\.of\\(\\s*[^,\"]+,\\s*\"([a-z-]+)\",");

  @Test
  void everyEventThatTheAgentEmitsIsListed() throws IOException {
    Set<String> events = new TreeSet<>();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path source : files.filter(Files::isRegularFile).toList()) {
        EVENT
            .matcher(Files.readString(source))
            .results()
            .forEach(found -> events.add(found.group(1)));
      }
    }
    events.remove("end"); // This one only stops the log's own thread.

    assertThat(events).contains("summary");
    assertThat(Page.at(Page.ROOT.resolve("docs/log.md")).codeSpans()).containsAll(events);
  }
}
