package dev.resilience.rules.read;

import dev.resilience.rules.schema.FailureKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The named policies, each merged with what it extends. */
final class Policies {
  private static final int MOST_FOR_HINTS = 200;

  private final Map<String, Block> written;
  private final Problems problems;

  /** Null stands for a policy whose chain has an error. */
  private final Map<String, @Nullable Block> merged = new HashMap<>();

  private final Set<String> used = new HashSet<>();

  Policies(Map<String, Block> written, Problems problems) {
    this.written = written;
    this.problems = problems;
    for (Block policy : written.values()) {
      liftFailureKeys(policy);
    }
    for (String name : written.keySet()) {
      merge(name);
    }
  }

  /** The rule over its policy, or null when that policy cannot be had. */
  @Nullable Block apply(Block rule) {
    problems.heap.takeForRule();
    liftFailureKeys(rule);
    if (!rule.mentions(RuleKeys.POLICY)) {
      return over(rule, null);
    }
    Block policy = merged.get(lookUp(rule, RuleKeys.POLICY));
    return policy == null ? null : over(rule, policy);
  }

  private Block over(Block own, @Nullable Block inherited) {
    Block copy = own.over(inherited);
    problems.heap.takeForCopy(copy);
    return copy;
  }

  /** The policies that no rule or policy builds on. Any other may be incomplete by itself. */
  List<Block> unused() {
    List<Block> unused = new ArrayList<>();
    for (String name : written.keySet()) {
      Block policy = merged.get(name);
      if (policy != null && !used.contains(name)) {
        unused.add(policy);
      }
    }
    return unused;
  }

  /** This does not recurse, since a chain may be longer than the stack is deep. */
  private void merge(String first) {
    Map<String, Block> chain = new LinkedHashMap<>();
    String name = first;
    Block policy = written.get(name);
    while (policy != null
        && !merged.containsKey(name)
        && chain.put(name, policy) == null
        && policy.mentions(PolicyKeys.EXTENDS)) {
      name = lookUp(policy, PolicyKeys.EXTENDS);
      if (chain.containsKey(name)) {
        problems.error(
            policy.placeOf(PolicyKeys.EXTENDS), "'extends' leads in a circle back to this policy");
      }
      policy = written.get(name);
    }
    Block base = merged.get(name);
    boolean sound = base != null || (policy != null && !policy.mentions(PolicyKeys.EXTENDS));
    List<Map.Entry<String, Block>> links = new ArrayList<>(chain.entrySet());
    for (int i = links.size() - 1; i >= 0; i--) {
      base = sound ? over(links.get(i).getValue(), base) : null;
      merged.put(links.get(i).getKey(), base);
    }
  }

  private String lookUp(Block block, Setting<String> reference) {
    String name = block.find(reference);
    if (name == null) {
      return "";
    }
    used.add(name);
    if (!written.containsKey(name)) {
      boolean filled = Objects.requireNonNull(block.entries.get(reference)).hasPlaceholder;
      String hint =
          problems.isFull() || written.size() > MOST_FOR_HINTS
              ? ""
              : Hints.closest(name, written.keySet());
      problems.error(
          block.placeOf(reference),
          filled
              ? "no policy has the name that ${...} gives"
              : "no policy is named " + Problems.quote(name) + hint);
    }
    return name;
  }

  /** Moves the failure keys out of circuitBreaker, so that the two places override each other. */
  private void liftFailureKeys(Block block) {
    Block breaker = block.section(PolicyKeys.CIRCUIT_BREAKER);
    if (breaker == null) {
      return;
    }
    for (Setting<?> setting : FailureKeys.KEYS.settings()) {
      Block.Entry entry = breaker.entries.remove(setting);
      if (entry != null && block.entries.put(setting, entry) != null) {
        problems.error(
            entry.place,
            "'" + setting.name + "' stands both under 'circuitBreaker' and beside it; keep one");
      }
    }
  }
}
