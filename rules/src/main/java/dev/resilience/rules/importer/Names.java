package dev.resilience.rules.importer;

import dev.resilience.rules.schema.Spelling;
import java.util.HashMap;
import java.util.Map;

/** Hands out names that the rules reader takes as written, no two alike. */
final class Names {
  private static final int LONGEST = 150;

  private final Map<String, Integer> uses = new HashMap<>();
  private final Map<String, String> byOwner = new HashMap<>();

  String fresh(String wanted) {
    String name = Spelling.oneLine(wanted).replace("${", "$ {");
    name = name.substring(0, Math.min(name.length(), LONGEST)).trim();
    if (name.isEmpty() || name.equals("<<") || YamlText.isKeyword(name)) {
      name = "named-" + name;
    }
    String free = name;
    while (uses.putIfAbsent(free, 1) != null) {
      free = name + "-" + uses.merge(name, 1, Integer::sum);
    }
    return free;
  }

  /** Returns the same name each time for the same owner. */
  String of(String owner, String wanted) {
    return byOwner.computeIfAbsent(owner, unused -> fresh(wanted));
  }
}
