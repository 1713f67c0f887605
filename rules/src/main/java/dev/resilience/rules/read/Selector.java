package dev.resilience.rules.read;

import dev.resilience.rules.GrpcPattern;
import dev.resilience.rules.HttpPattern;
import dev.resilience.rules.InboundPattern;
import dev.resilience.rules.JdbcPattern;
import dev.resilience.rules.MethodPattern;
import dev.resilience.rules.Patterns;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Setting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which calls a rule is about. */
final class Selector {
  final Rule.Kind kind;
  final List<HttpPattern> http;
  final List<JdbcPattern> jdbc;
  final List<GrpcPattern> grpc;
  final List<InboundPattern> inbound;
  final List<MethodPattern> method;

  private Selector(Rule.Kind kind, Block rule) {
    this.kind = kind;
    grpc = rule.get(RuleKeys.GRPC);
    inbound = rule.get(RuleKeys.INBOUND);
    method = rule.get(RuleKeys.METHOD);
    http =
        kind == Rule.Kind.HTTP && !method.isEmpty()
            ? Collections.singletonList(HttpPattern.parse("*"))
            : rule.get(RuleKeys.HTTP);
    jdbc =
        kind == Rule.Kind.JDBC && !method.isEmpty()
            ? Collections.singletonList(JdbcPattern.parse("*"))
            : rule.get(RuleKeys.JDBC);
  }

  /** Reads the rule's {@code except} in this selector's syntax. */
  Patterns except(Block rule, Problems problems) {
    List<Object> patterns = new ArrayList<>();
    try {
      for (String text : rule.get(RuleKeys.EXCEPT)) {
        patterns.add(parse(text));
      }
    } catch (IllegalArgumentException wrong) {
      problems.error(rule.placeOf(RuleKeys.EXCEPT), "'except': " + wrong.getMessage());
    }
    return patterns.isEmpty() ? Patterns.NONE : new Patterns(patterns);
  }

  private Object parse(String text) {
    if (!method.isEmpty()) {
      return MethodPattern.parse(text);
    }
    switch (kind) {
      case HTTP:
        return HttpPattern.parse(text);
      case JDBC:
        return JdbcPattern.parse(text);
      case GRPC:
        return GrpcPattern.parse(text);
      case INBOUND:
        return InboundPattern.parse(text);
      case METHOD:
        return MethodPattern.parse(text);
    }
    throw new AssertionError(kind);
  }

  /** Null after an error. */
  static @Nullable Selector of(Block rule, Problems problems) {
    Setting<? extends List<?>> chosen = null;
    for (Setting<? extends List<?>> setting :
        Arrays.<Setting<? extends List<?>>>asList(
            RuleKeys.HTTP, RuleKeys.JDBC, RuleKeys.GRPC, RuleKeys.INBOUND, RuleKeys.METHOD)) {
      if (rule.mentions(setting)) {
        if (chosen != null) {
          problems.error(
              rule.placeOf(setting),
              "a rule has one selector, and this one has '"
                  + chosen.name
                  + "' and '"
                  + setting.name
                  + "'; "
                  + (chosen == RuleKeys.HTTP && setting == RuleKeys.METHOD
                      ? "an HTTP method goes in the pattern, as in 'GET host/path'"
                      : "make it two rules"));
          return null;
        }
        chosen = setting;
      }
    }
    if (chosen == null || rule.get(chosen).isEmpty()) {
      if (!rule.broken) {
        problems.error(
            rule.place,
            "the rule needs a selector: 'http', 'jdbc', 'grpc', 'inbound' or 'method', with a pattern");
      }
      return null;
    }
    for (HttpPattern pattern : rule.get(RuleKeys.HTTP)) {
      if (pattern.matchesOnlyRoot()) {
        problems.warn(
            rule.placeOf(chosen),
            "a pattern that ends in a lone / matches only the root path; leave the / out for every path");
      }
    }
    for (InboundPattern pattern : rule.get(RuleKeys.INBOUND)) {
      if (pattern.isServletCatchAll()) {
        problems.warn(
            rule.placeOf(chosen),
            "unlike in web.xml, /* matches one segment only; write /** for every path");
      }
    }
    if (chosen == RuleKeys.INBOUND) {
      return new Selector(Rule.Kind.INBOUND, rule);
    }
    if (chosen == RuleKeys.GRPC) {
      return new Selector(Rule.Kind.GRPC, rule);
    }
    if (chosen != RuleKeys.METHOD) {
      return new Selector(chosen == RuleKeys.HTTP ? Rule.Kind.HTTP : Rule.Kind.JDBC, rule);
    }
    Rule.Kind kind = ClientApis.kindOf(rule.get(RuleKeys.METHOD).get(0));
    for (MethodPattern pattern : rule.get(RuleKeys.METHOD)) {
      if (ClientApis.kindOf(pattern) != kind) {
        problems.error(
            rule.placeOf(chosen),
            "HTTP clients' methods, JDBC's methods and other methods are guarded differently; give each kind a rule of its own");
        return null;
      }
    }
    return new Selector(kind, rule);
  }
}
