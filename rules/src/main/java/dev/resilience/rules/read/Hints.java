package dev.resilience.rules.read;

import dev.resilience.rules.schema.FileKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Section;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.schema.ValueType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Guesses what a user meant. */
final class Hints {
  private Hints() {}

  static String forKey(String key, Section section) {
    String normal = Spelling.normal(key);
    if (key.indexOf(NoBreakSpace.CHARACTER) >= 0) {
      return "; " + NoBreakSpace.RETYPE;
    }
    if (key.indexOf(':') > 0) {
      return "; a colon needs a space after it";
    }
    if (section != FileKeys.KEYS
        && section.find("circuitBreaker") != null
        && normal.equals("timelimiter")) {
      return "; write 'timeout: DURATION'";
    }
    if (normal.startsWith("resilience4j") || normal.startsWith("hystrix")) {
      return "; the import command turns such a file into rules";
    }
    List<String> names = new ArrayList<>();
    List<String> parents = new ArrayList<>();
    for (Setting<?> setting : section.settings()) {
      names.add(setting.name);
      if (setting.type == ValueType.SECTION && setting.keys().find(key) != null) {
        parents.add("'" + setting.name + "'");
      }
    }
    if (section == PolicyKeys.KEYS && RuleKeys.KEYS.find(key) != null) {
      return normal.equals("policy")
          ? "; did you mean 'extends'?"
          : "; it belongs on a rule, not in a policy";
    }
    if (section == RuleKeys.KEYS && normal.equals("extends")) {
      return "; did you mean 'policy'?";
    }
    if (!parents.isEmpty()) {
      return "; it belongs under " + String.join(" or ", parents);
    }
    if (section != RuleKeys.KEYS
        && RuleKeys.KEYS.find(key) != null
        && closest(key, names).isEmpty()) {
      return "; it belongs on the rule itself, so check its indentation";
    }
    String closest = closest(key, names);
    return closest.isEmpty() ? "; the keys here are " + String.join(", ", names) : closest;
  }

  /** A "did you mean" for the nearest name, or nothing when none is near. */
  static String closest(String word, Collection<String> names) {
    if (word.length() > 60) {
      return "";
    }
    String typed = Spelling.normal(word);
    String hint = "";
    int least = Math.max(1, typed.length() / 3) + 1;
    for (String name : names) {
      if (Math.abs(name.length() - typed.length()) < least) {
        int distance = distance(typed, Spelling.normal(name));
        if (distance < least) {
          least = distance;
          hint = "; did you mean " + Problems.quote(name) + "?";
        }
      }
    }
    return hint;
  }

  /** Edits between two words, where swapping neighbours is one edit. */
  private static int distance(String a, String b) {
    int[][] edits = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int replace = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(replace, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[a.length()][b.length()];
  }
}
