package dev.resilience.it.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import legacy.ops.Shop;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineIT {
  private final Path desk = Build.newFolder();

  @ParameterizedTest
  @ValueSource(strings = {"chek", "check", "status x", "status 0"})
  void wrongUsageGivesStatusTwoAndPointsToTheHelp(String line) {
    Cli wrong = Cli.in(desk, (Object[]) line.split(" ", -1));
    assertThat(wrong.status()).isEqualTo(2);
    assertThat(wrong.err()).contains("--help");
    assertThat(wrong.out()).isEmpty();
  }

  @Test
  void helpTakesTheNameOfACommand() {
    assertThat(Cli.in(desk, "help", "status").succeeded()).contains("status", "--json");
  }

  @Test
  void theAgentStaysOutOfItsOwnCommandLine() {
    String options = "-javaagent:" + Build.agentJar() + "=missing.yml,strict";
    Cli version = Cli.run(App.plain().env("JAVA_TOOL_OPTIONS", options), "--version");
    assertThat(version.succeeded()).matches("resilience-agent \\d+\\.\\d+\\.\\S+\\s+");
    assertThat(version.err()).doesNotContain("[resilience]");
  }

  @Test
  void anApplicationLoadsNothingOfTheCommandLine() {
    try (App app = App.withRules("rules: []").flags("-verbose:class").start()) {
      Cli.in(desk, "status", app.pid()).succeeded();
      assertThat(app.stdout()).contains("agent.Protection").doesNotContain("picocli", "agent.cli.");
    }
  }

  @Test
  void initWritesAStarterThatPointsToItsSchemaAndNeverOverwrites() throws IOException {
    Cli.in(desk, "init").succeeded();
    assertThat(desk.resolve("rules.yml")).content().contains("$schema=rules.schema.json");
    assertThat(desk.resolve("rules.schema.json")).content().contains("failureRateThreshold");

    Files.writeString(desk.resolve("rules.yml"), "mine");
    assertThat(Cli.in(desk, "init").failed()).contains("already there");
    assertThat(desk.resolve("rules.yml")).hasContent("mine");

    Files.move(desk.resolve("rules.yml"), desk.resolve("rules.schema.json"), REPLACE_EXISTING);
    Cli.in(desk, "init").succeeded();
    assertThat(desk.resolve("rules.schema.json")).hasContent("mine");
  }

  @Test
  void checkReportsEveryErrorAtOnce() throws IOException {
    rules("{name: a, http: '*', timout: 1s}", "{name: b, jdbc: '*', timeout: 5}");
    assertThat(Cli.in(desk, "check", "rules.yml").failed().lines())
        .satisfiesExactly(
            first -> assertThat(first).startsWith("rules.yml:2:").contains("'timeout'"),
            second -> assertThat(second).startsWith("rules.yml:3:"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"folder", "lib/*", "app.war", "boot.jar", "thin.jar"})
  void checkListsWhatWouldBeWovenHoweverTheApplicationIsPacked(String packed) throws IOException {
    rules("{name: stores, method: legacy.ops.Stores.Store.find, timeout: 1s}");
    byte[] library = zip(classes("", "Stores$Store", "Stores$Base"));
    Map<String, byte[]> war = classes("WEB-INF/classes/", "Stores$Disk", "Stores$Heir");
    war.put("WEB-INF/lib/library.jar", library);
    Map<String, byte[]> boot = classes("BOOT-INF/classes/", "Stores$Disk", "Stores$Heir");
    boot.put("BOOT-INF/lib/library.jar", library);
    Map<String, byte[]> thin = classes("", "Stores$Disk", "Stores$Heir");
    Files.write(Files.createDirectory(desk.resolve("lib")).resolve("app.jar"), zip(thin));
    thin.put("META-INF/MANIFEST.MF", "Class-Path: gone.jar lib/library.jar\n".getBytes(UTF_8));
    Files.write(desk.resolve("lib/library.jar"), library);
    Files.write(desk.resolve("app.war"), zip(war));
    Files.write(desk.resolve("boot.jar"), zip(boot));
    Files.write(desk.resolve("thin.jar"), zip(thin));
    Object path = packed.equals("folder") ? Build.applicationClasses() : packed;

    String out = Cli.in(desk, "check", "rules.yml", "--classpath", path).succeeded();

    assertThat(out).contains("  timeout: 1s");
    assertThat(out.lines().filter(line -> line.contains("weaves")))
        .containsExactly(
            "  weaves legacy.ops.Stores$Base.find(java.lang.String), on a legacy.ops.Stores$Heir",
            "  weaves legacy.ops.Stores$Disk.find(java.lang.String)");
  }

  @Test
  void checkFailsOnARuleThatMatchesNoMethodAndSaysWhy() throws IOException {
    rules(
        "{name: typo, method: legacy.ops.Shop.prise}",
        "{name: moved, method: legacy.Shop.price}",
        "{name: core, method: java.lang.String.length}",
        "{name: jdk, method: java.net.InetAddress.getByName}",
        "{name: client, method: java.net.http.HttpClient.send}");
    Cli check = Cli.in(desk, "check", "rules.yml", "--classpath", Build.applicationClasses());
    assertThat(check.out()).contains("weaves java.net.InetAddress.getByName(java.lang.String)");
    assertThat(check.failed().lines())
        .satisfiesExactly(
            typo -> assertThat(typo).startsWith("typo:").contains("no such method", "price"),
            moved -> assertThat(moved).contains("did you mean " + Shop.class.getName()),
            core -> assertThat(core).startsWith("core:").contains("never weaves"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gone.jar", "rules.yml"})
  void aClassPathEntryThatIsMissingOrNoArchiveIsNamed(String entry) throws IOException {
    rules("{name: a, http: '*'}");
    assertThat(Cli.in(desk, "check", "rules.yml", "--classpath", entry).failed())
        .startsWith(entry + " is on the class path, but");
  }

  private void rules(String... rules) throws IOException {
    Files.writeString(desk.resolve("rules.yml"), "rules:\n  - " + String.join("\n  - ", rules));
  }

  private static Map<String, byte[]> classes(String prefix, String... names) throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    for (String name : names) {
      String path = "legacy/ops/" + name + ".class";
      files.put(prefix + path, Files.readAllBytes(Build.applicationClasses().resolve(path)));
    }
    return files;
  }

  private static byte[] zip(Map<String, byte[]> files) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        zip.putNextEntry(new ZipEntry(file.getKey()));
        zip.write(file.getValue());
      }
    }
    return bytes.toByteArray();
  }
}
