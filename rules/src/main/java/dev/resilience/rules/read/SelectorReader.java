package dev.resilience.rules.read;

import dev.resilience.rules.kind.CallPattern;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.kind.Selector;
import dev.resilience.rules.schema.RuleKeys;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a rule's one selector, and reads its {@code except} in the same syntax. */
final class SelectorReader {
  private SelectorReader() {}

  /** Returns null after an error. */
  static @Nullable Selector read(Block rule, Problems problems) {
    Kind<?> chosen = null;
    for (Kind<?> kind : Kinds.ALL) {
      if (rule.mentions(kind.selector)) {
        if (chosen != null) {
          String both = "a rule has one selector, and this one has '" + chosen + "' and '" + kind;
          problems.error(
              rule.placeOf(kind.selector), both + "'; " + chosen.adviceOnSecondSelector(kind));
          return null;
        }
        chosen = kind;
      }
    }
    if (chosen != null && !rule.get(chosen.selector).isEmpty()) {
      return read(chosen, rule, problems);
    }
    if (!rule.broken) {
      problems.error(rule.place, "the rule needs a selector: " + allKeys() + ", with a pattern");
    }
    return null;
  }

  private static <P extends CallPattern> @Nullable Selector read(
      Kind<P> kind, Block rule, Problems problems) {
    List<P> patterns = rule.get(kind.selector);
    for (P pattern : patterns) {
      String warning = pattern.warning();
      if (warning != null) {
        problems.warn(rule.placeOf(kind.selector), warning);
      }
    }
    try {
      return new Selector(kind, patterns, except(kind, rule, problems));
    } catch (IllegalArgumentException mixed) {
      problems.error(rule.placeOf(kind.selector), String.valueOf(mixed.getMessage()));
      return null;
    }
  }

  private static <P extends CallPattern> List<P> except(
      Kind<P> kind, Block rule, Problems problems) {
    List<P> patterns = new ArrayList<>();
    try {
      for (String text : rule.get(RuleKeys.EXCEPT)) {
        patterns.add(kind.parse(text));
      }
    } catch (IllegalArgumentException wrong) {
      problems.error(rule.placeOf(RuleKeys.EXCEPT), "'except': " + wrong.getMessage());
    }
    return patterns;
  }

  private static String allKeys() {
    List<String> keys = new ArrayList<>();
    for (Kind<?> kind : Kinds.ALL) {
      keys.add("'" + kind + "'");
    }
    String last = keys.remove(keys.size() - 1);
    return String.join(", ", keys) + " or " + last;
  }
}
