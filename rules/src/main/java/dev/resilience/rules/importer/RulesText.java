package dev.resilience.rules.importer;

import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.schema.FallbackKeys;
import dev.resilience.rules.schema.FileKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.write.YamlTree;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lays drafts out as a rules file: notes, then rules, then the policies that they share. */
final class RulesText {
  private final YamlTree file = new YamlTree("", "");
  private final YamlTree rules = file.entry(FileKeys.RULES);
  private final YamlTree policies = file.entry(FileKeys.POLICIES);

  /** Rules whose policies print alike share the first of them. */
  private final Map<String, String> policyNamesByText = new HashMap<>();

  private final Names names = new Names();
  private int blanks;

  String write(String origin, Notes notes, List<Draft> drafts) {
    List<String> header = rules.linesAbove;
    YamlText.comment(header, 0, "#", "#", "Imported from " + origin + ".");
    header.add(
        "# Switch the old library off for these methods: with both at work, retries multiply.");
    if (drafts.stream().anyMatch(draft -> draft.methods.isEmpty())) {
      header.add(
          "# Replace each FILL.IN with the methods to guard, as in com.acme.Client.fetch. Until then it matches nothing.");
    }
    if (!notes.lines().isEmpty()) {
      Collections.addAll(header, "#", "# Not carried over as written:");
      notes.lines().forEach(note -> YamlText.comment(header, 0, "#   -", "#    ", note));
    }
    header.add("");
    policies.linesAbove.add("");
    drafts.forEach(this::rule);
    return file.toString();
  }

  private void rule(Draft draft) {
    YamlTree rule = new YamlTree("", "");
    addAfterEmptyLine(rules.items, rule);
    for (String note : draft.notes.lines()) {
      YamlText.comment(rule.linesAbove, 2, "# Note:", "#      ", note);
    }
    String name = YamlText.scalar(names.fresh(draft.name));
    rule.set(RuleKeys.NAME, name, "");
    if (draft.methods.size() > 1) {
      List<YamlTree> methods = rule.entry(Kinds.METHOD.selector).items;
      draft.methods.forEach(method -> methods.add(new YamlTree("", YamlText.scalar(method))));
    } else {
      String method = draft.methods.isEmpty() ? "FILL.IN.method" + ++blanks : draft.methods.get(0);
      rule.set(Kinds.METHOD.selector, YamlText.scalar(method), "");
    }
    YamlTree policy = draft.policy(name);
    String earlier = policyNamesByText.putIfAbsent(policy.toString(), name);
    if (earlier == null) {
      addAfterEmptyLine(policies.entries, policy);
    }
    rule.set(RuleKeys.POLICY, earlier == null ? name : earlier, "");
    if (draft.retries()) {
      rule.set(
          PolicyKeys.RETRY,
          "{idempotent: true}",
          "runs a failed call AGAIN, as Resilience4j did; if that is unsafe, write retry: false");
    } else if (draft.has(PolicyKeys.RETRY)) {
      rule.set(PolicyKeys.RETRY, "false", "");
    }
    for (String method : draft.fallbacks) {
      YamlTree fallback = new YamlTree("", "");
      fallback.set(FallbackKeys.METHOD, YamlText.scalar(method), "");
      rule.entry(PolicyKeys.FALLBACK).items.add(fallback);
    }
  }

  private static void addAfterEmptyLine(List<YamlTree> siblings, YamlTree next) {
    if (!siblings.isEmpty()) {
      next.linesAbove.add("");
    }
    siblings.add(next);
  }
}
