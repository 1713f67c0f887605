package dev.resilience.it.hunt.run;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.hunt.generate.Rule;
import dev.resilience.it.hunt.generate.Scenario;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Leaves out of scenarios the newer keys that the jar under test does not have. */
public final class KnownKeys {
  /** A rule for each newer key. A key with a value after it is new only with that value. */
  private static final Map<String, String> SAMPLES =
      Map.of(
          "except", "except: a.B.d",
          "throw", "throw: java.lang.IllegalStateException",
          "interruptOnTimeout", "interruptOnTimeout: false",
          "cancelRunningFuture", "cancelRunningFuture: true",
          "circuitBreaker.waitWhileOpen", "circuitBreaker: {waitWhileOpen: 1s}",
          "circuitBreaker.waitDurationInOpenState auto",
              "circuitBreaker: {waitDurationInOpenState: auto}");

  private final Set<String> unknown = new TreeSet<>();

  /** Asks the jar's {@code check}, which lists all errors of a file with their lines. */
  public KnownKeys() {
    List<String> keys = List.copyOf(SAMPLES.keySet());
    StringBuilder file = new StringBuilder("rules:\n");
    for (int i = 0; i < keys.size(); i++) {
      file.append(
          "- {name: r%d, method: a.B.c%<d*, timeout: 1s, %s}\n"
              .formatted(i, SAMPLES.get(keys.get(i))));
    }
    Launch launch = App.plain().file("rules.yml", file.toString());
    try (Jvm check = launch.run("-jar", Build.agentJar().toString(), "check", "rules.yml")) {
      check.awaitExit();
      for (int i = 0; i < keys.size(); i++) {
        if (check.logLines("rules.yml:" + (i + 2) + ":").stream()
            .anyMatch(line -> !line.contains("warning"))) {
          unknown.add(keys.get(i));
        }
      }
    }
  }

  public Set<String> unknown() {
    return Collections.unmodifiableSet(unknown);
  }

  public Scenario fit(Scenario scenario) {
    return scenario.withRules(scenario.rules().stream().map(this::fit).toList());
  }

  /**
   * A jar without {@code auto} would wait 30 s by default, so it gets that setting's least wait.
   */
  private Rule fit(Rule rule) {
    Rule known = rule.keeping(setting -> !unknown.contains(setting.getKey()));
    for (Map<String, String> settings : List.of(known.settings(), known.reloaded())) {
      settings.replaceAll((key, value) -> unknown.contains(key + " " + value) ? "1s" : value);
    }
    return known;
  }
}
