package dev.resilience.rules.schema;

import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import java.util.List;

/** The keys of a rule. */
public final class RuleKeys {
  public static final Section KEYS = new Section();
  public static final Setting<String> NAME =
      KEYS.require(
          Setting.one(
              "name",
              ValueType.NAME,
              null,
              "The rule's name in the log and in metrics. It must be unique."));

  static {
    for (Kind<?> kind : Kinds.ALL) {
      KEYS.add(kind.selector);
    }
  }

  public static final Setting<List<String>> EXCEPT =
      KEYS.add(
          Setting.list("except", ValueType.PATTERN, "Calls that the rule leaves to later rules."));
  public static final Setting<Section> WHEN =
      KEYS.add(
          Setting.section(
              "when",
              Setting.Shape.ONE,
              WhenKeys.KEYS,
              "Narrows the rule to some of the selected calls."));
  public static final Setting<String> POLICY =
      KEYS.add(Setting.one("policy", ValueType.NAME, null, "The policy that the rule builds on."));

  static {
    KEYS.include(PolicyKeys.INHERITED);
  }

  private RuleKeys() {}
}
