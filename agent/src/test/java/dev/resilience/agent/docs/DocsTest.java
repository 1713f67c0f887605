package dev.resilience.agent.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.cli.Main;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import dev.resilience.rules.schema.FileKeys;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;
import picocli.CommandLine;

/** Holds what the pages show to what the project has. */
class DocsTest {
  private static final Set<String> MAVENS_PROPERTIES =
      Set.of(
          "artifact",
          "it.test",
          "maven.test.skip",
          "outputDirectory",
          "skipTests",
          "surefire.failIfNoSpecifiedTests",
          "test");
  private static final Set<String> MAVENS_WORDS =
      Set.of(
          "-B",
          "-am",
          "-pl",
          "-q",
          "clean",
          "dependency:copy",
          "install",
          "package",
          "spotless:apply",
          "test",
          "test-compile",
          "verify");
  private static final int SCREEN_ROWS = 50;
  private static final int SCREEN_COLUMNS = 125;

  private static List<Page> pages;
  private static Project project;

  private final List<String> faults = new ArrayList<>();

  @BeforeAll
  static void read() throws IOException {
    pages = Page.all();
    project = new Project();
  }

  @AfterEach
  void noPageHasAFault() {
    assertThat(faults).isEmpty();
  }

  private interface Check<T> {
    void accept(Page page, T shown) throws Exception;
  }

  /** Collects the faults of all pages, so that one run shows them all. */
  private <T> void checkEach(Function<Page, List<T>> finder, Check<T> check) {
    int found = 0;
    for (Page page : pages) {
      for (T shown : finder.apply(page)) {
        found++;
        try {
          check.accept(page, shown);
        } catch (Exception | AssertionError e) {
          faults.add(page + ": " + shown + ": " + e.getMessage());
        }
      }
    }
    assertThat(found).isPositive();
  }

  private static Function<Page, List<String>> spans(String regex) {
    return page -> page.codeSpans().stream().filter(span -> span.matches(regex)).toList();
  }

  private static String anyKeyOf(Section section) {
    return "(" + String.join("|", section.settings().stream().map(key -> key.name).toList()) + ")";
  }

  @Test
  void everyYamlBlockIsRulesThatTheReaderAcceptsOrAKubernetesObject() {
    checkEach(page -> page.blocks("yaml"), (page, block) -> readBlock(block));
  }

  @Test
  void everyRulesFileThatTheFirstReleaseShowedStillLoads() throws Exception {
    Page old = Page.at(Path.of(DocsTest.class.getResource("rules-of-0.1.0.md").toURI()));
    assertThat(old.blocks("yaml")).hasSize(22);
    for (String block : old.blocks("yaml")) {
      readBlock(block);
    }
  }

  private static void readBlock(String block) throws InvalidRulesException {
    if (!block.startsWith("apiVersion:")) {
      readRules(block.stripTrailing().stripIndent());
      return;
    }
    for (Object object : new Yaml().loadAll(block)) {
      if (((Map<?, ?>) object).get("data") instanceof Map<?, ?> files) {
        RulesReader.parse((String) files.get("rules.yml"));
      }
    }
  }

  @Test
  void everySectionThatStandsInASentenceIsAccepted() {
    checkEach(
        spans("(?!.*\\.\\.\\.)" + anyKeyOf(RuleKeys.KEYS) + ": [{\\[].*[}\\]]"),
        (page, span) -> readRules(span));
  }

  /** Takes a whole file, some of its top keys or rules, or keys that some kind of rule may have. */
  private static void readRules(String snippet) throws InvalidRulesException {
    String yaml = snippet.replaceAll("\\$\\{\\w+}", "value");
    if (yaml.startsWith("- ")) {
      yaml = "rules:\n" + yaml;
    }
    Set<?> keys = new Yaml().<Map<?, ?>>load(yaml).keySet();
    if (keys.stream().allMatch(key -> key.toString().matches(anyKeyOf(FileKeys.KEYS)))) {
      RulesReader.parse(keys.contains("rules") ? yaml : yaml + "\nrules: []");
      return;
    }
    InvalidRulesException refusal = null;
    for (String selector : List.of("grpc: a", "inbound: /a", "method: a.B.c", "http: POST a")) {
      try {
        RulesReader.parse("rules:\n- <<: {name: a, " + selector + "}\n" + yaml.indent(2));
        return;
      } catch (InvalidRulesException e) {
        refusal = e;
      }
    }
    throw refusal;
  }

  @Test
  void everyCommandOfTheJarHasArgumentsThatItTakes() {
    checkEach(
        page -> page.commands("java -jar \\S*resilience-agent\\.jar"),
        (page, words) -> {
          if (!words.get(0).equals("COMMAND")) {
            new CommandLine(Main.class)
                .parseArgs(
                    words.stream().map(word -> word.replace("PID", "1")).toArray(String[]::new));
          }
        });
  }

  @Test
  void everyMavenCommandNamesModulesProfilesPropertiesAndTestsThatExist() {
    checkEach(
        page -> page.commands("mvn"),
        (page, words) -> {
          for (String word : words) {
            if (word.startsWith("-P")) {
              assertThat(project.profiles).contains(word.substring(2).split(",", -1));
            } else if (word.startsWith("-D")) {
              checkProperty(word.substring(2).split("=", 2));
            } else if (!MAVENS_WORDS.contains(word)) {
              assertThat(project.modules).contains(word.split(",", -1));
            }
          }
        });
  }

  private static void checkProperty(String... property) {
    String name = property[0];
    assertThat(MAVENS_PROPERTIES.contains(name) || project.properties.contains(name))
        .as("something reads the property %s", name)
        .isTrue();
    if (name.equals("test") || name.equals("it.test")) {
      assertThat(property[1].split(",", -1)).allMatch(project::hasTest);
    } else if (name.equals("artifact")) {
      assertThat(property[1]).isEqualTo("dev.resilience:resilience-agent:" + project.version);
    }
  }

  @Test
  void everyTestThatIsNamedExists() {
    checkEach(
        spans("[A-Z]\\w+(IT|Test)"), (page, name) -> assertThat(name).matches(project::hasTest));
  }

  @Test
  void everyPathIntoTheProjectExists() {
    checkEach(
        spans(
            "(\\.ci|docs|monitoring|"
                + String.join("|", project.modules)
                + ")/(?!target)[\\w./-]*"),
        (page, path) -> assertThat(Page.ROOT.resolve(path)).exists());
  }

  @Test
  void everyLinkAndImageResolves() {
    checkEach(
        Page::targets,
        (page, target) -> {
          String[] parts = target.split("#", 2);
          Path file = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
          assertThat(file).exists();
          if (parts.length == 2) {
            assertThat(Page.at(file).anchors()).contains(parts[1]);
          }
        });
  }

  @Test
  void theReadmeLeadsToEveryPage() throws IOException {
    try (Stream<Path> files = Files.list(Page.ROOT.resolve("docs"))) {
      assertThat(Page.at(Page.ROOT.resolve("README.md")).targets())
          .containsAll(
              files
                  .map(file -> "docs/" + file.getFileName())
                  .filter(n -> n.endsWith(".md"))
                  .toList());
    }
  }

  @Test
  void theReadmeFitsTwoScreens() {
    String shown = Page.at(Page.ROOT.resolve("README.md")).text().replaceAll("]\\([^)]+\\)", "");
    assertThat(shown.lines().mapToInt(line -> 1 + line.length() / SCREEN_COLUMNS).sum())
        .isLessThanOrEqualTo(2 * SCREEN_ROWS);
  }
}
