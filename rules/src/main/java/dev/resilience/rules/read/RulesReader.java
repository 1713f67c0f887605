package dev.resilience.rules.read;

import dev.resilience.rules.Problem;
import dev.resilience.rules.RulesFile;
import java.nio.file.Path;
import java.util.Collections;

/** Reads and checks a rules file. */
public final class RulesReader {
  private RulesReader() {}

  public static RulesFile read(Path file) throws InvalidRulesException { throw notYet(file.toString()); }

  public static RulesFile read(String name, byte[] content, Path baseDirectory) throws InvalidRulesException { throw notYet(name); }

  public static RulesFile parse(String yaml) throws InvalidRulesException { throw notYet("rules.yml"); }

  private static InvalidRulesException notYet(String name) {
    return new InvalidRulesException(Collections.singletonList(new Problem(name, 0, 0, "the reader is not built yet")));
  }
}
