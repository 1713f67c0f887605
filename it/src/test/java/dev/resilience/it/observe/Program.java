package dev.resilience.it.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Needs;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A program from the PATH that a test runs, with its output in a file. */
final class Program implements AutoCloseable {
  private final Path output = Build.newFolder().resolve("output.txt");
  private final Process process;

  Program(String name, String... arguments) throws IOException {
    this(Map.of(), name, arguments);
  }

  Program(Map<String, String> environment, String name, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(find(name).toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(environment);
    process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
  }

  static Path find(String name) {
    Optional<Path> found =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(folder -> Path.of(folder, name))
            .filter(Files::isExecutable)
            .findFirst();
    Needs.that(found.isPresent(), name + " is not on the PATH; see .ci/install.d/observe.sh");
    return found.orElseThrow();
  }

  /** Waits for output in which the pattern's group is a port. */
  Web listening(String pattern) {
    Matcher port = Pattern.compile(pattern).matcher("");
    Eventually.until(pattern + " in " + output, () -> port.reset(Files.readString(output)).find());
    return new Web(Integer.parseInt(port.group(1)));
  }

  /** Gives it this input, and waits for it to end with status 0. */
  void succeeds(String input) throws IOException, InterruptedException {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    assertThat(process.waitFor(Eventually.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    assertThat(process.exitValue()).as(Files.readString(output)).isZero();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }
}
