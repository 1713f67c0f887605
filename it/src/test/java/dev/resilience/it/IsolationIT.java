package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import legacy.startup.Greeter;
import legacy.startup.Surroundings;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the jar shows to the application whose class path it joins. */
class IsolationIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
      rules:
        - {name: greeting, method: legacy.startup.Greeter.greet, circuitBreaker: true, timeout: 60s}
      """)
          .start();

  @BeforeAll
  static void putTheAgentToWork() {
    app.call(Greeter.class, "greet").value();
    app.awaitLog("woven", Greeter.class.getName());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "net.bytebuddy.ByteBuddy",
        "org.yaml.snakeyaml.Yaml",
        "dev.resilience.agent.policy.Clock"
      })
  void theApplicationCannotLoadTheAgentsLibraries(String name) {
    app.call(Surroundings.class, "loadClass", name).thrown(ClassNotFoundException.class);
    assertThat(
            app.call(Surroundings.class, "seesResource", name.replace('.', '/') + ".class").value())
        .isEqualTo(false);
  }

  @Test
  void aClassPathScanFindsOnlyTheLauncher() throws IOException {
    try (JarFile jar = new JarFile(Build.agentJar().toFile())) {
      List<String> names = jar.stream().map(JarEntry::getName).toList();

      assertThat(names)
          .filteredOn(name -> name.endsWith(".class"))
          .isNotEmpty()
          .allMatch(name -> name.startsWith("dev/resilience/agent/boot/"));
      assertThat(names).noneMatch(name -> name.startsWith("META-INF/services/"));
    }
  }

  @Test
  void javaLangStaysClosedToTheApplication() {
    app.call(Surroundings.class, "breakIntoString")
        .thrown(java.lang.reflect.InaccessibleObjectException.class);
  }

  @Test
  void aWovenClassGainsNoMember() {
    assertThat(app.call(Surroundings.class, "members", Greeter.class.getName()).texts())
        .isEqualTo(members(Greeter.class));
  }

  @Test
  void theAgentsThreadsAreNamedDaemons() {
    assertThat(app.call(Surroundings.class, "nonDaemonThreads").texts()).containsExactly("main");
    try (App plain = App.plain().start()) {
      List<String> added = new ArrayList<>(app.threads());
      added.removeAll(plain.threads());
      assertThat(added).isNotEmpty().allMatch(name -> name.startsWith("resilience-"));
    }
  }

  private static List<String> members(Class<?> unwoven) {
    try {
      return Surroundings.members(unwoven.getName());
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }
}
