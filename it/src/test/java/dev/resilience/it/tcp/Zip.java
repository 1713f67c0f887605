package dev.resilience.it.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Jdks;
import java.io.IOException;
import java.nio.file.Path;

/** Unpacks the archives that the long runs fetch. */
final class Zip {
  private Zip() {}

  static void unpack(Path archive, Path folder) throws IOException {
    Process jar =
        new ProcessBuilder(Jdks.running() + "/bin/jar", "xf", archive.toString())
            .directory(folder.toFile())
            .start();
    assertThat(jar.onExit().join().exitValue()).isZero();
  }
}
