package legacy.remote;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the application's process holds, for tests that look for leaks. */
public final class Resources {
  private Resources() {}

  /** The names of the live threads, without those that only carry a test's call. */
  public static List<String> threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> !name.startsWith("caller-"))
        .sorted()
        .collect(Collectors.toList());
  }

  /** Needs Linux's /proc. */
  public static int openSockets() throws IOException {
    try (Stream<Path> descriptors = Files.list(Paths.get("/proc/self/fd"))) {
      return (int) descriptors.filter(Resources::isSocket).count();
    }
  }

  private static boolean isSocket(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
