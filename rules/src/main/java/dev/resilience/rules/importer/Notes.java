package dev.resilience.rules.importer;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/** What the reader of the output must be told, each thing once and in the order found. */
final class Notes {
  private static final int MOST = 500;

  private final Set<String> lines = new LinkedHashSet<>();

  void add(String line) {
    lines.add(lines.size() < MOST ? line : "Only the first " + MOST + " notes are listed.");
  }

  Collection<String> lines() {
    return Collections.unmodifiableSet(lines);
  }

  static String quote(String text) {
    return "'" + (text.length() > 200 ? text.substring(0, 200) + "..." : text) + "'";
  }
}
