package dev.resilience.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ClassPathTest {
  @Test
  @DisabledOnOs(OS.WINDOWS)
  void linksAreFollowedALoopEndsAndADamagedFileIsNamedOnce(@TempDir Path folder) throws Exception {
    Path classes = Files.createDirectory(folder.resolve("classes"));
    Path elsewhere = Files.createDirectory(folder.resolve("elsewhere"));
    try (InputStream in = ClassPathTest.class.getResourceAsStream("ClassPathTest.class")) {
      Files.copy(in, elsewhere.resolve("Any.class"));
    }
    Path damaged = Files.writeString(classes.resolve("Damaged.class"), "text");
    Files.createSymbolicLink(classes.resolve("link"), elsewhere);
    Files.createSymbolicLink(elsewhere.resolve("back"), classes);
    StringWriter warnings = new StringWriter();

    try (ClassPath path = ClassPath.open(classes.toString(), new PrintWriter(warnings))) {
      assertThat(path.names()).containsExactly(ClassPathTest.class.getName());
    }
    assertThat(warnings.toString().lines()).containsExactly("warning: cannot read " + damaged);
  }
}
