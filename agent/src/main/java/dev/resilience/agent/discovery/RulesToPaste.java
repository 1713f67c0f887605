package dev.resilience.agent.discovery;

import dev.resilience.agent.peers.Coverage;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.schema.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes a first rule for each unguarded dependency, to be added at the end of the file. */
public final class RulesToPaste {
  private final StringBuilder rules = new StringBuilder();
  private final StringBuilder remarks = new StringBuilder();
  private final Set<String> names;

  private RulesToPaste(Set<String> namesInUse) {
    names = new HashSet<>(namesInUse);
  }

  /** Returns a whole rules file, or only comments if there is no rule to add. */
  public static String of(List<Dependency> dependencies, Set<String> namesInUse) {
    RulesToPaste text = new RulesToPaste(namesInUse);
    // A tcp rule for an address would take the calls of a later rule for a name that leads there.
    List<Dependency> namesFirst = new ArrayList<>(dependencies);
    namesFirst.sort(Comparator.comparing(each -> each.target.matches("\\[.*|[\\d.:]+")));
    for (Dependency dependency : namesFirst) {
      if (dependency.rule == null && dependency.offRule == null) {
        text.add(dependency);
      }
    }
    return text.remarks + (text.rules.length() == 0 ? "" : "rules:\n" + text.rules);
  }

  private void add(Dependency dependency) {
    Kind<?> own = dependency.unsupportedClient == null ? Coverage.kindOf(dependency.what) : null;
    Kind<?> kind = own != null ? own : Kinds.TCP;
    String target = dependency.target;
    List<String> callers = dependency.methods();
    if (kind == Kinds.TCP && dependency.isNonBlocking) {
      String caller = callers.isEmpty() ? "the code that calls it" : callers.get(0);
      remark(target + " is called without blocking, so name " + caller + " in a method rule.");
    } else if (kind == Kinds.TCP && dependency.ownShadowTcpRule != null) {
      remark(
          "Enforce the rule "
              + dependency.ownShadowTcpRule
              + " if status shows no timeouts for it.");
    } else if (!isPattern(kind, target)) {
      remark(target + " is no host and port that a rule can name.");
    } else {
      rules.append(rules.length() == 0 ? "" : "\n");
      if (!callers.isEmpty()) {
        line("# Called by " + callers.get(0) + (callers.size() > 1 ? ", and others." : "."));
      }
      if (dependency.isKnownByAddressOnly) {
        line("# Idle so far. If the application knows this host by a name, write that name.");
      }
      line("- name: " + unusedName(kind.key + "-" + target.replace("[", "ipv6-")));
      line("  " + kind.key + ": \"" + target + "\"");
      for (String policy : policies(kind)) {
        line("  " + policy);
      }
    }
  }

  private static String[] policies(Kind<?> kind) {
    switch (kind.key) {
      case "tcp":
        return new String[] {
          "mode: shadow   # 'enforce' it if status shows no timeouts: some protocols wait on purpose",
          "timeout: 5s",
          "idleTimeout: 30s",
          "circuitBreaker: {failureRateThreshold: 50%}"
        };
      case "ldap":
        return withFixedLimit("5s", "2s");
      case "smtp":
        return withFixedLimit("10s", "4s");
      case "redis":
        return withAutoLimit("2s");
      case "jdbc":
      case "mongodb":
        return withAutoLimit("30s");
      case "kafka":
        // The producer buffers every send, so a bulkhead would have nothing to reject.
        return Arrays.copyOf(withAutoLimit("30s"), 2);
      default:
        return withAutoLimit("10s");
    }
  }

  /** These dependencies may carry most of the application's work, so they get no fixed limit. */
  private static String[] withAutoLimit(String timeout) {
    return new String[] {
      "timeout: " + timeout,
      "circuitBreaker: {failureRateThreshold: 50%}",
      "bulkhead: {maxConcurrentCalls: auto}"
    };
  }

  /**
   * These clients have no pool that limits their calls, and an auto bulkhead lets a hang take more
   * threads than many servers have. The wait lets a healthy burst through the fixed limit.
   */
  private static String[] withFixedLimit(String timeout, String slow) {
    return new String[] {
      "timeout: " + timeout,
      "circuitBreaker: {failureRateThreshold: 50%, slowCallDurationThreshold: " + slow + "}",
      "bulkhead: {maxConcurrentCalls: 20, maxWaitDuration: 1s}"
    };
  }

  /** The application may have been given any text as a host's name. */
  private static boolean isPattern(Kind<?> kind, String target) {
    try {
      return target.matches("[\\w.:%\\[\\]-]+") && kind.parse(target) != null;
    } catch (IllegalArgumentException notAPattern) {
      return false;
    }
  }

  private String unusedName(String wanted) {
    String plain = wanted.replaceAll("[^A-Za-z0-9.]+", "-");
    String start = plain.substring(0, Math.min(plain.length(), 56));
    String name = start;
    for (int number = 2; !names.add(name); number++) {
      name = start + "-" + number;
    }
    return name;
  }

  private void line(String text) {
    rules.append("  ").append(Spelling.oneLine(text)).append('\n');
  }

  private void remark(String text) {
    remarks.append("# ").append(Spelling.oneLine(text)).append('\n');
  }
}
