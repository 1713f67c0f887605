package dev.resilience.it.harness;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How to start a JVM. It runs in a folder of its own, which holds its files and its output. */
public final class Launch {
  private static final List<String> CHEAP_START =
      List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xms32m", "-Xmx512m");

  private final List<String> flags = new ArrayList<>();
  private final List<Path> classPath = new ArrayList<>(List.of(Build.applicationClasses()));
  private final Map<String, String> files = new LinkedHashMap<>();
  private final Map<String, String> environment = new LinkedHashMap<>();
  private final List<String> tolerated = new ArrayList<>();
  private List<String> tuning = CHEAP_START;
  private Path jdk = Jdks.running();
  private @Nullable Path folder;

  Launch() {}

  /** Adds {@code -javaagent} with these arguments, which may be empty, after the flags so far. */
  public Launch agent(String arguments) {
    return flags("-javaagent:" + Build.agentJar() + (arguments.isEmpty() ? "" : "=" + arguments));
  }

  public Launch jdk(int version) {
    jdk = Jdks.home(version);
    return this;
  }

  /** Leaves the collector, the compilers and the heap as the JVM chooses them, for a benchmark. */
  public Launch untuned() {
    tuning = List.of();
    return this;
  }

  public Launch flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  /** Adds exactly these jars or sets of jars to the class path: see {@link Libraries#jars}. */
  public Launch jars(String... names) {
    Arrays.stream(names).map(Libraries::jars).forEach(classPath::addAll);
    return this;
  }

  /** Adds libraries, as {@code group:artifact:version}, with all that they depend on. */
  public Launch libraries(String... coordinates) {
    classPath.addAll(Libraries.of(coordinates));
    return this;
  }

  public Launch classPath(Path... more) {
    classPath.addAll(List.of(more));
    return this;
  }

  /** Writes a file into the working directory before the start. */
  public Launch file(String name, String text) {
    files.put(name, text);
    return this;
  }

  public Launch env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Runs in this folder, such as that of an earlier JVM, instead of a new one. */
  public Launch in(Path existing) {
    folder = existing;
    return this;
  }

  /** Trusts the key of {@link Server#startHttps}. */
  public Launch trustingTestKey() {
    return flags(
        "-Djavax.net.ssl.trustStore=" + TestKey.store(),
        "-Djavax.net.ssl.trustStorePassword=" + TestKey.PASSWORD);
  }

  /**
   * Lets a warning that contains this text pass: one that a library causes without the agent too.
   */
  public Launch tolerating(String text) {
    tolerated.add(text);
    return this;
  }

  /** Starts an application that the test drives, and returns once its main runs. */
  public App start() {
    return start(legacy.remote.Remote.class.getName());
  }

  /**
   * The same through a host, such as {@code -jar app.jar}, that hands its last argument to Remote.
   */
  public App start(String... host) {
    return Io.get(
        () -> {
          try (ServerSocket control = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String[] arguments = Arrays.copyOf(host, host.length + 1);
            arguments[host.length] = String.valueOf(control.getLocalPort());
            return new App(spawn(arguments), control);
          }
        });
  }

  /** Starts any other program: a main class and its arguments, or {@code -jar} and so on. */
  public Jvm run(String... arguments) {
    return new Jvm(Io.get(() -> spawn(arguments)));
  }

  private Jvm.Started spawn(String... arguments) throws IOException {
    Path directory = folder == null ? Build.newFolder() : folder;
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path path = directory.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.writeString(path, file.getValue());
    }
    List<String> command = new ArrayList<>(List.of(jdk.resolve("bin/java").toString()));
    command.addAll(tuning);
    command.addAll(flags);
    command.add("-cp");
    command.add(
        SwappedLibraries.in(classPath, flags).stream()
            .map(Path::toString)
            .collect(Collectors.joining(File.pathSeparator)));
    command.addAll(List.of(arguments));

    Path stdout = Files.createTempFile(directory, "stdout-", ".txt");
    Path stderr = Files.createTempFile(directory, "stderr-", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectOutput(stdout.toFile())
            .redirectError(stderr.toFile());
    builder
        .environment()
        .keySet()
        .removeAll(
            Set.of("RESILIENCE_RULES", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    builder.environment().putAll(environment);
    return new Jvm.Started(builder.start(), directory, stdout, stderr, List.copyOf(tolerated));
  }
}
