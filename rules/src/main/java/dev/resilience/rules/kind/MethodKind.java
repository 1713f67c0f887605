package dev.resilience.rules.kind;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.FallbackKeys;
import dev.resilience.rules.schema.PolicyKeys;
import java.util.List;

/** Describes {@code method} rules, which select methods of the application or its libraries. */
final class MethodKind extends Kind<MethodPattern> {
  MethodKind() {
    super("method", NO_PORT, "a method pattern", "Selects methods, as in com.acme.Client.fetch.");
    takes(PolicyKeys.HEDGE, PolicyKeys.CANCEL_RUNNING_FUTURE, PolicyKeys.REJECT_BUFFERED);
    takes(PolicyKeys.THROW, PolicyKeys.FAILED_RESULTS);
    takes(FallbackKeys.VALUE, FallbackKeys.METHOD, FallbackKeys.LAST_GOOD);
    byDefault(PolicyKeys.PER, Rule.Per.RULE);
  }

  @Override
  public MethodPattern parse(String text) {
    return MethodPattern.parse(text);
  }

  @Override
  boolean isPattern(String target) {
    return false;
  }

  /** A rule that names the methods of a supported client is a rule of that client's kind. */
  @Override
  public Kind<?> kindOfRuleWith(List<MethodPattern> patterns) {
    Kind<?> first = kindOf(patterns.get(0));
    for (MethodPattern pattern : patterns) {
      if (kindOf(pattern) != first) {
        throw new IllegalArgumentException(
            "HTTP clients' methods, JDBC's methods and other methods are guarded differently; give each kind a rule of its own");
      }
    }
    return first;
  }

  private Kind<?> kindOf(MethodPattern pattern) {
    String type = pattern.exactType();
    if (type == null) {
      return this;
    }
    for (Kind<?> kind : Kinds.ALL) {
      for (String name : kind.clientMethodsOf(type)) {
        if (pattern.matchesName(name)) {
          return kind;
        }
      }
    }
    return this;
  }

  @Override
  public boolean isApplicationCode() {
    return true;
  }

  @Override
  public void check(Rule rule, Report report) {
    if (rule.retry != null && !rule.retry.idempotent) {
      report
          .at(PolicyKeys.RETRY)
          .error(
              "a retry runs the method again; write 'retry: {idempotent: true}' if that is safe, else 'retry: false'");
    }
    if (rule.hedge != null && !rule.hedge.idempotent) {
      report
          .at(PolicyKeys.HEDGE)
          .error(
              "a hedge runs the method twice at once; write 'hedge: {idempotent: true}' if that is safe, else 'hedge: false'");
    }
  }

  @Override
  public void checkFallback(FallbackSettings fallback, Selector selected, Report report) {
    for (MethodPattern pattern : selected.patterns(this)) {
      if (!pattern.hasExactName() && !(fallback instanceof FallbackSettings.Method)) {
        report.error(
            "the fallback '"
                + fallback.kind()
                + "' needs a method name without *, or it could report a write as done");
        break;
      }
    }
    if (fallback instanceof FallbackSettings.LastGood
        && !((FallbackSettings.LastGood) fallback).sameForAllCallers) {
      report.error(
          "a method may read its user from a thread local, so 'lastGood' needs 'sameForAllCallers: true' to say that this one does not");
    }
  }
}
