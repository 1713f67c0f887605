package dev.resilience.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A running JVM and its output. Closing it fails the test on an agent fault or a JVM warning. */
public class Jvm implements AutoCloseable {
  private static final Pattern TROUBLE =
      Pattern.compile(
          "agent fault|^WARNING: |VM warning|\\[warning *\\]|^Exception in thread \"resilience-|java.lang.instrument ASSERTION");

  record Started(Process process, Path folder, Path stdout, Path stderr, List<String> tolerated) {}

  private final Started started;

  Jvm(Started started) {
    this.started = started;
  }

  /** The working directory. */
  public Path folder() {
    return started.folder();
  }

  public long pid() {
    return started.process().pid();
  }

  public boolean isAlive() {
    return started.process().isAlive();
  }

  public String stdout() {
    return read(started.stdout());
  }

  /** Standard error so far. The agent writes it a little after the event: see {@link #awaitLog}. */
  public String log() {
    return read(started.stderr());
  }

  /** The log's lines so far that contain all of these texts. */
  public List<String> logLines(String... texts) {
    return log().lines().filter(line -> Arrays.stream(texts).allMatch(line::contains)).toList();
  }

  /** Waits for a line that contains all of these texts, and returns the first. */
  public String awaitLog(String... texts) {
    return awaitLogLines(1, texts).get(0);
  }

  /** Waits until at least this many lines contain all of these texts. */
  public List<String> awaitLogLines(int count, String... texts) {
    String wanted = count + " log line(s) with " + List.of(texts);
    try {
      Eventually.until(wanted, () -> !isAlive() || logLines(texts).size() >= count);
    } catch (org.awaitility.core.ConditionTimeoutException e) {
      throw new AssertionError("waited in vain for " + wanted + this, e);
    }
    List<String> lines = logLines(texts);
    if (lines.size() < count) {
      throw new AssertionError("the JVM ended without " + wanted + this);
    }
    return lines;
  }

  /** Replaces rules.yml in one step. */
  public void rewriteRules(String rules) {
    Io.run(
        () ->
            Files.move(
                Files.writeString(folder().resolve("rules.next"), rules),
                folder().resolve("rules.yml"),
                StandardCopyOption.ATOMIC_MOVE));
  }

  /** Waits for the JVM to end by itself, and returns its exit status. */
  public int awaitExit() {
    if (!endsWithin(Eventually.PATIENCE)) {
      throw new AssertionError("the JVM did not exit" + this);
    }
    return started.process().exitValue();
  }

  /** As {@code kill -9}. */
  public void kill() {
    started.process().destroyForcibly();
    awaitExit();
  }

  @Override
  public void close() {
    // A gentle stop first, so that the agent flushes a fault that it has not written yet.
    started.process().destroy();
    if (!endsWithin(Duration.ofSeconds(20))) {
      kill();
    }
    assertThat(output().flatMap(String::lines).filter(this::isTrouble))
        .as("agent faults and JVM warnings in %s", folder())
        .isEmpty();
  }

  /** Both streams, and any {@code *.log} file that the rules sent the log to. */
  private Stream<String> output() {
    File[] logs =
        folder().toFile().listFiles(file -> file.isFile() && file.getName().endsWith(".log"));
    return Stream.concat(
        Stream.of(stdout(), log()),
        Stream.ofNullable(logs).flatMap(Arrays::stream).map(file -> read(file.toPath())));
  }

  private boolean isTrouble(String line) {
    return TROUBLE.matcher(line).find() && started.tolerated().stream().noneMatch(line::contains);
  }

  private boolean endsWithin(Duration limit) {
    return Io.get(() -> started.process().waitFor(limit.toMillis(), TimeUnit.MILLISECONDS));
  }

  private static String read(Path file) {
    return new String(Io.get(() -> Files.readAllBytes(file)), UTF_8);
  }

  /** The end of the log, for a failure's message. */
  @Override
  public String toString() {
    String log = log();
    return "\n--- " + started.stderr() + "\n" + log.substring(Math.max(0, log.length() - 6000));
  }
}
