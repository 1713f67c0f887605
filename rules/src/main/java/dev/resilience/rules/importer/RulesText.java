package dev.resilience.rules.importer;

import dev.resilience.rules.schema.PolicyKeys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lays drafts out as a rules file: notes, then rules, then the policies that they share. */
final class RulesText {
  private final StringBuilder out = new StringBuilder();
  private final Map<List<String>, String> policies = new LinkedHashMap<>();
  private final Names names = new Names();
  private int blanks;

  String write(String origin, Notes notes, List<Draft> drafts) {
    YamlText.comment(out, "#", "#", "Imported from " + origin + ".");
    out.append(
        "# Switch the old library off for these methods: with both at work, retries multiply.\n");
    if (drafts.stream().anyMatch(draft -> draft.methods.isEmpty())) {
      out.append(
          "# Replace each FILL.IN with the methods to guard, as in com.acme.Client.fetch. Until then it matches nothing.\n");
    }
    if (!notes.lines().isEmpty()) {
      out.append("#\n# Not carried over as written:\n");
      notes.lines().forEach(note -> YamlText.comment(out, "#   -", "#    ", note));
    }
    out.append("\nrules:");
    drafts.forEach(this::rule);
    out.append("\npolicies:");
    policies.forEach(
        (lines, name) -> {
          out.append("\n  ")
              .append(YamlText.scalar(name))
              .append(lines.isEmpty() ? ": {}\n" : ":\n");
          lines.forEach(line -> out.append("    ").append(line).append('\n'));
        });
    return out.toString();
  }

  private void rule(Draft draft) {
    out.append('\n');
    draft.notes.lines().forEach(note -> YamlText.comment(out, "  # Note:", "  #      ", note));
    String name = names.fresh(draft.name);
    out.append("  - name: ").append(YamlText.scalar(name)).append("\n    method:");
    if (draft.methods.isEmpty()) {
      out.append(" FILL.IN.method").append(++blanks);
    }
    for (String method : draft.methods) {
      out.append(draft.methods.size() == 1 ? " " : "\n      - ").append(YamlText.scalar(method));
    }
    String policy = policies.computeIfAbsent(draft.policyLines(), unused -> name);
    out.append("\n    policy: ").append(YamlText.scalar(policy)).append('\n');
    if (draft.retries()) {
      out.append(
          "    retry: {idempotent: true}  # runs a failed call AGAIN, as Resilience4j did; if that is unsafe, write retry: false\n");
    } else if (draft.has(PolicyKeys.RETRY)) {
      out.append("    retry: false\n");
    }
    if (!draft.fallbacks.isEmpty()) {
      out.append("    fallback:\n");
      draft.fallbacks.forEach(
          method -> out.append("      - method: ").append(YamlText.scalar(method)).append('\n'));
    }
  }
}
