package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Looks into a queue's directory as docs/queue.md describes it. */
final class QueueFiles {
  private QueueFiles() {}

  static List<Path> waiting(Path queue) {
    return below(queue.resolve("waiting"));
  }

  static List<Path> setAside(Path queue) {
    return below(queue.resolve("aside"));
  }

  /** Why each was set aside, in order. */
  static List<String> reasons(Path queue) {
    return setAside(queue).stream().map(file -> file.toString().replaceAll(".*\\.", "")).toList();
  }

  static void awaitEmpty(Path queue) {
    Eventually.passes(() -> assertThat(waiting(queue)).isEmpty());
  }

  static List<String> bodies(Server server, String path) {
    return server.requests(path).stream().map(Request::body).toList();
  }

  private static List<Path> below(Path side) {
    return Stream.ofNullable(side.toFile().listFiles())
        .flatMap(Arrays::stream)
        .flatMap(lane -> Arrays.stream(Objects.requireNonNull(lane.listFiles())))
        .map(File::toPath)
        .sorted()
        .toList();
  }
}
