package dev.resilience.rules.read;

import dev.resilience.rules.FailureSettings;
import dev.resilience.rules.Glob;
import dev.resilience.rules.InjectSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.StatusSet;
import dev.resilience.rules.When;
import dev.resilience.rules.kind.Selector;
import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.FailureKeys;
import dev.resilience.rules.schema.InjectKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RateLimiterKeys;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.WhenKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes the rules of one file, and checks each against its selector and the rules before it. */
final class RuleBuilder {
  private final Problems problems;
  private final Policies policies;
  private final PolicySections sections;
  private final Fallbacks fallbacks;
  private final HiddenRules hidden = new HiddenRules();
  private final Map<String, Place> names = new HashMap<>();
  private final Map<String, Block> sharedBulkheads = new HashMap<>();
  private final Map<String, Block> sharedLimiters = new HashMap<>();

  RuleBuilder(Map<String, Block> policies, Problems problems) {
    this.problems = problems;
    this.policies = new Policies(policies, problems);
    this.sections = new PolicySections(problems);
    this.fallbacks = new Fallbacks(problems);
  }

  List<Rule> build(List<Block> written) {
    List<Rule> rules = new ArrayList<>();
    for (Block own : written) {
      Rule rule = build(own);
      if (rule != null) {
        rules.add(rule);
      }
    }
    for (Block policy : policies.unused()) {
      sections.check(policy);
      fallbacks.check(policy);
    }
    return rules;
  }

  private @Nullable Rule build(Block own) {
    String name = own.find(RuleKeys.NAME);
    Place first = name == null ? null : names.putIfAbsent(name, own.place);
    if (first != null) {
      problems.error(
          own.placeOf(RuleKeys.NAME), "the rule on line " + first.line + " has this name already");
    }
    Selector selector = SelectorReader.read(own, problems);
    Block block = policies.apply(own);
    if (selector == null || block == null) {
      return null;
    }
    Applicability.enforce(block, own, selector.kind, problems);
    if (!selector.except.isEmpty()) {
      block.replace(RuleKeys.EXCEPT, selector.except); // A pattern prints without its password.
    }
    Rule rule =
        new Rule(
            name == null ? "" : name,
            selector,
            failures(block),
            parts(block, selector, own),
            new EffectiveSettings(block, selector.kind));
    rule.kind.check(rule, new RuleReport(problems, own, own.place));
    checkBreaker(rule, own);
    checkShared(block.section(PolicyKeys.BULKHEAD), BulkheadKeys.SHARED, sharedBulkheads);
    checkShared(block.section(PolicyKeys.RATE_LIMITER), RateLimiterKeys.SHARED, sharedLimiters);
    Place hider = hidden.hiderOf(rule, own.place);
    if (hider != null) {
      problems.warn(
          own.place,
          "this rule never applies: the rule on line "
              + hider.line
              + " comes first and matches all of its calls; move this one above it");
    }
    return rule;
  }

  private Rule.Parts parts(Block block, Selector selector, Block own) {
    Rule.Parts parts = new Rule.Parts();
    parts.per = block.get(PolicyKeys.PER);
    parts.mode = block.get(PolicyKeys.MODE);
    parts.when = when(block);
    parts.circuitBreaker = sections.breaker(block);
    parts.bulkhead = sections.bulkhead(block);
    parts.retry = sections.retry(block);
    parts.hedge = PolicySections.hedge(block);
    parts.shed = PolicySections.shed(block);
    parts.rateLimiter = sections.rateLimiter(block);
    parts.timeout = block.find(PolicyKeys.TIMEOUT);
    parts.idleTimeout = block.find(PolicyKeys.IDLE_TIMEOUT);
    parts.interruptOnTimeout = block.get(PolicyKeys.INTERRUPT_ON_TIMEOUT);
    parts.cancelRunningFuture = block.get(PolicyKeys.CANCEL_RUNNING_FUTURE);
    parts.rejectBuffered = block.get(PolicyKeys.REJECT_BUFFERED);
    parts.throwClass = block.find(PolicyKeys.THROW);
    parts.fallback = fallbacks.of(block, selector, !own.mentions(PolicyKeys.FALLBACK));
    parts.inject = inject(block);
    return parts;
  }

  private void checkBreaker(Rule rule, Block own) {
    if (!rule.kind.acceptsHealthCheckPath()
        && rule.circuitBreaker != null
        && rule.circuitBreaker.healthCheck != null
        && !rule.circuitBreaker.healthCheck.isAbsolute()) {
      problems.error(
          own.placeOf(PolicyKeys.CIRCUIT_BREAKER),
          "only an http rule has a host for the path in 'healthCheck'; write a whole URL, or 'healthCheck: false'");
    }
    if (rule.mode != Rule.Mode.OFF
        && rule.circuitBreaker != null
        && rule.circuitBreaker.slowCallDurationThreshold == null
        && rule.timeout == null) {
      problems.warn(
          own.place,
          "the circuit breaker of '"
              + rule.name
              + "' cannot see a hang; add a 'timeout' or a 'slowCallDurationThreshold'");
    }
  }

  private void checkShared(
      @Nullable Block section, Setting<String> shared, Map<String, Block> firsts) {
    if (section == null || !section.has(shared)) {
      return;
    }
    Block first = firsts.putIfAbsent(section.get(shared), section);
    if (first == null) {
      return;
    }
    for (Setting<?> setting : section.keys.settings()) {
      if (!Objects.equals(first.find(setting), section.find(setting))
          || first.hasWord(setting) != section.hasWord(setting)) {
        problems.error(
            section.placeOf(setting),
            "'"
                + setting.name
                + "' differs from line "
                + first.placeOf(setting).line
                + ", which has the same 'shared' name; put the settings in one policy");
        return;
      }
    }
  }

  private static @Nullable When when(Block rule) {
    Block block = rule.section(RuleKeys.WHEN);
    if (block == null) {
      return null;
    }
    Map<String, Glob> headers = new LinkedHashMap<>();
    for (Map.Entry<String, String> header : block.get(WhenKeys.HEADER).entrySet()) {
      headers.put(header.getKey(), Glob.of(header.getValue()));
    }
    String thread = block.find(WhenKeys.THREAD);
    String sql = block.find(WhenKeys.SQL);
    return thread == null && sql == null && headers.isEmpty()
        ? null
        : new When(thread == null ? null : Glob.of(thread), headers, sql);
  }

  private static FailureSettings failures(Block rule) {
    return new FailureSettings(
        rule.get(FailureKeys.RECORD_EXCEPTIONS),
        rule.get(FailureKeys.IGNORE_EXCEPTIONS),
        statuses(rule, FailureKeys.RECORD_STATUSES),
        statuses(rule, FailureKeys.IGNORE_STATUSES),
        rule.get(PolicyKeys.FAILED_RESULTS));
  }

  private static @Nullable StatusSet statuses(Block rule, Setting<List<String>> setting) {
    return rule.has(setting) ? StatusSet.of(rule.get(setting)) : null;
  }

  private @Nullable InjectSettings inject(Block rule) {
    Block block = rule.section(PolicyKeys.INJECT);
    if (block == null) {
      return null;
    }
    if (block.has(InjectKeys.STATUS) && block.has(InjectKeys.EXCEPTION)) {
      Setting<?> loser =
          block.overrides(InjectKeys.STATUS, InjectKeys.EXCEPTION)
              ? InjectKeys.EXCEPTION
              : InjectKeys.STATUS;
      if (loser == InjectKeys.STATUS && !block.overrides(InjectKeys.EXCEPTION, InjectKeys.STATUS)) {
        problems.error(block.place, "'inject' gives a 'status' or an 'exception', not both");
      }
      block.replace(loser, null);
    }
    if (!block.has(InjectKeys.DELAY)
        && !block.has(InjectKeys.STATUS)
        && !block.has(InjectKeys.EXCEPTION)) {
      // A status that was dropped for the rule's kind has had its own message.
      if (!block.mentions(InjectKeys.STATUS)) {
        problems.error(block.place, "'inject' needs a 'delay', a 'status' or an 'exception'");
      }
      rule.replace(PolicyKeys.INJECT, null);
      return null;
    }
    String status = block.find(InjectKeys.STATUS);
    return new InjectSettings(
        block.get(InjectKeys.RATE),
        block.find(InjectKeys.DELAY),
        status == null ? null : StatusSet.number(status),
        block.find(InjectKeys.EXCEPTION));
  }
}
