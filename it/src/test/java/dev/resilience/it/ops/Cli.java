package dev.resilience.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A finished run of the jar as a command. None may print a stack trace. */
public record Cli(int status, String out, String err) {
  /** So that JDK 21 and later print no warning when a test attaches. */
  static final String ALLOW_ATTACH = "-XX:+EnableDynamicAgentLoading";

  public static Cli in(Path folder, Object... arguments) {
    return run(App.plain().in(folder), arguments);
  }

  static Cli run(Launch launch, Object... arguments) {
    String[] command =
        Stream.concat(Stream.of("-jar", Build.agentJar()), Arrays.stream(arguments))
            .map(String::valueOf)
            .toArray(String[]::new);
    try (Jvm jvm = launch.run(command)) {
      Cli done = new Cli(jvm.awaitExit(), jvm.stdout(), jvm.log());
      assertThat(done.err).doesNotContain("\tat ", "a fault of its own");
      return done;
    }
  }

  /** The cells of the first row of {@code status} for a rule, by heading. */
  static Map<String, String> status(Jvm app, String rule) {
    List<String> lines = in(app.folder(), "status", app.pid()).succeeded().lines().toList();
    String[] headings = cells(lines, "RULE");
    String[] row = cells(lines, rule);
    Map<String, String> cells = new HashMap<>();
    for (int i = 0; i < headings.length; i++) {
      cells.put(headings[i], row[i]);
    }
    return cells;
  }

  private static String[] cells(List<String> lines, String first) {
    return lines.stream()
        .filter(line -> line.startsWith(first + " "))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no row " + first + " in " + lines))
        .split(" {2,}", -1);
  }

  /** Its standard output. */
  public String succeeded() {
    assertThat(status).as("%s", this).isZero();
    return out;
  }

  /** Its standard error. */
  public String failed() {
    assertThat(status).as("%s", this).isEqualTo(1);
    return err;
  }
}
