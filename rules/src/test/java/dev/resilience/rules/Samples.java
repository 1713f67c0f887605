package dev.resilience.rules;

import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Rules files for tests. */
public final class Samples {
  private Samples() {}

  /** A valid file that uses every section and form. */
  public static String everything() throws IOException {
    return Files.readString(Path.of("src/test/resources/everything.yml"));
  }

  /** A file with one rule that has these keys, in flow style. */
  public static String fileWith(String keys) {
    return "rules:\n  - {name: r, " + keys + "}\n";
  }

  public static Rule rule(String keys) throws InvalidRulesException {
    return RulesReader.parse(fileWith(keys)).rules.get(0);
  }

  /** The file's errors; none for a valid file. */
  public static List<String> errors(String yaml) {
    try {
      RulesReader.parse(yaml);
      return List.of();
    } catch (InvalidRulesException e) {
      return e.problems().stream().map(Problem::toString).toList();
    }
  }

  public static List<String> warnings(String yaml) throws InvalidRulesException {
    return RulesReader.parse(yaml).warnings.stream().map(Problem::toString).toList();
  }
}
