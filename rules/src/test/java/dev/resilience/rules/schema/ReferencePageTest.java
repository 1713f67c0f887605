package dev.resilience.rules.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.rules.Samples;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds docs/rules.md to the declarations. Run it with -DrewriteDocs to write the tables anew. */
class ReferencePageTest {
  private static final Path PAGE = Path.of("../docs/rules.md");
  private static final Pattern TABLE =
      Pattern.compile("(?s)(<!-- keys: (\\S+) -->\n).*?(<!-- end -->)");

  private static String page() throws IOException {
    return Files.readString(PAGE).replace("\r\n", "\n");
  }

  @Test
  void everySectionHasItsTableAsDeclared() throws IOException {
    Map<String, Section> sections = new HashMap<>(Map.of("file", FileKeys.KEYS));
    collect(sections, "", FileKeys.KEYS);
    String expected =
        TABLE
            .matcher(page())
            .replaceAll(
                m ->
                    Matcher.quoteReplacement(
                        m.group(1) + table(sections.remove(m.group(2))) + m.group(3)));
    if (Boolean.getBoolean("rewriteDocs")) {
      Files.writeString(PAGE, expected);
    }
    assertThat(sections).as("sections without a table").isEmpty();
    assertThat(page()).as("run this test with -DrewriteDocs").isEqualTo(expected);
  }

  @Test
  void theExampleReadsWithoutAWarning() throws Exception {
    String page = page();
    int start = page.indexOf("```yaml\n") + 8;
    assertThat(Samples.warnings(page.substring(start, page.indexOf("```", start)))).isEmpty();
  }

  private static void collect(Map<String, Section> sections, String path, Section keys) {
    for (Setting<?> setting : keys.settings()) {
      if (setting.type == ValueType.SECTION && setting != FileKeys.POLICIES) {
        sections.put(path + setting.name, setting.keys());
        collect(sections, path + setting.name + ".", setting.keys());
      }
    }
  }

  private static String table(Section keys) {
    StringBuilder table =
        new StringBuilder("\n| key | value | default | meaning |\n|---|---|---|---|\n");
    for (Setting<?> setting : keys.settings()) {
      if (keys == BreakerKeys.KEYS && FailureKeys.KEYS.settings().contains(setting)) {
        continue;
      }
      String shape =
          switch (setting.shape) {
            case ONE -> "";
            case LIST -> "list: ";
            case MAP -> "by name: ";
          };
      String printed = setting.byDefault() == null ? "" : setting.print(setting.byDefault());
      String byDefault =
          keys.required().contains(setting)
              ? "required"
              : List.of("", "[]", "{}").contains(printed) ? "" : "`" + printed + "`";
      table.append(
          "| `%s` | %s | %s | %s |\n"
              .formatted(
                  setting.name,
                  shape + brief(setting.expected()),
                  byDefault,
                  setting.meaning.replace("*", "`*`") + whereItApplies(setting)));
    }
    return table + "\n";
  }

  /** Leaves out the words that the page gives once for all tables. */
  private static String brief(String expected) {
    return expected
        .replace(" from 1ms to 365d", "")
        .replace(" from 0 to 365d", " or 0")
        .replaceFirst("^(a (whole number|percentage|size) from|one of) ", "")
        .replace("keys and values", "a section");
  }

  private static String whereItApplies(Setting<?> setting) {
    if (List.of(BulkheadKeys.CORE_THREADS, BulkheadKeys.QUEUE, BulkheadKeys.KEEP_ALIVE)
        .contains(setting)) {
      return ""; // These need maxThreadPoolSize, whose row names the kinds.
    }
    if (setting.isKindSpecific()) {
      return " For " + kindsThat(kind -> kind.accepts(setting)) + " rules.";
    }
    String refusing = kindsThat(kind -> !kind.accepts(setting));
    return refusing.isEmpty() ? "" : " Not for " + refusing + " rules.";
  }

  private static String kindsThat(Predicate<Kind<?>> test) {
    List<String> keys = Kinds.ALL.stream().filter(test).map(kind -> "`" + kind + "`").toList();
    return String.join(", ", keys).replaceFirst(", (?=[^,]*$)", " and ");
  }
}
