package dev.resilience.agent.control;

import dev.resilience.rules.GrpcPattern;
import dev.resilience.rules.HttpPattern;
import dev.resilience.rules.InboundPattern;
import dev.resilience.rules.JdbcPattern;
import dev.resilience.rules.MethodPattern;
import dev.resilience.rules.Rule;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which calls a rule selects, for comparing rules. It keeps nothing else of the rule's file. */
final class Selection {
  /** Targets that, as a selector, mean just themselves. */
  private static final Pattern HOST = Pattern.compile("[a-z0-9._-]+:[1-9]\\d*");

  private static final Pattern DATABASE = Pattern.compile(HOST + "/[\\w.:-]+");

  final Rule.Kind kind;
  final Rule.Per per;
  private final List<?> patterns;

  /** What narrows the patterns: each key of {@code when}, each exception, one client's methods. */
  private final Set<String> conditions = new HashSet<>();

  Selection(Rule rule) {
    kind = rule.kind;
    per = rule.per;
    patterns = rule.patterns();
    if (rule.when != null) {
      for (Map.Entry<String, String> setting : rule.effective().entrySet()) {
        if (setting.getKey().startsWith("when")) {
          conditions.add(setting.toString());
        }
      }
    }
    rule.except.printed().forEach(pattern -> conditions.add("except " + pattern));
    if (kind != Rule.Kind.METHOD && !rule.method.isEmpty()) {
      conditions.add("through " + rule.method);
    }
  }

  boolean isCatchAll() {
    return patterns.size() == 1 && patterns.get(0).toString().equals("*");
  }

  /** Whether the selector is one host and port, or one database, as {@code suggest} writes it. */
  boolean isOneTarget() {
    return patterns.size() == 1 && canName(patterns.get(0).toString());
  }

  /** Whether the target's name can be written as a selector of this kind. */
  boolean canName(String target) {
    return kind == Rule.Kind.JDBC
        ? DATABASE.matcher(target).matches()
        : (kind == Rule.Kind.HTTP || kind == Rule.Kind.GRPC) && HOST.matcher(target).matches();
  }

  /** True only if this selects every call that the other does. */
  boolean covers(Selection other) {
    return isNoNarrower(other) && other.patterns.stream().allMatch(this::hasPatternOver);
  }

  /** True only if this selects every call to the target that the other does. */
  boolean covers(Selection other, String target) {
    Object whole = patternOf(target);
    return covers(other) || (isNoNarrower(other) && whole != null && hasPatternOver(whole));
  }

  /** True only if no call is selected by both. */
  boolean isApartFrom(Selection other) {
    return kind != other.kind
        || (isOneTarget() && !other.mayReach(patterns.get(0).toString()))
        || (other.isOneTarget() && !mayReach(other.patterns.get(0).toString()));
  }

  private boolean isNoNarrower(Selection other) {
    return kind == other.kind && other.conditions.containsAll(conditions);
  }

  private @Nullable Object patternOf(String target) {
    if (!canName(target)) {
      return null;
    }
    try {
      return kind == Rule.Kind.JDBC
          ? JdbcPattern.parse(target)
          : kind == Rule.Kind.HTTP ? HttpPattern.parse(target) : GrpcPattern.parse(target);
    } catch (IllegalArgumentException noSelector) {
      return null;
    }
  }

  private boolean hasPatternOver(Object narrow) {
    return patterns.stream().anyMatch(wide -> isOver(wide, narrow));
  }

  private boolean isOver(Object wide, Object narrow) {
    switch (kind) {
      case HTTP:
        return ((HttpPattern) wide).covers((HttpPattern) narrow);
      case JDBC:
        return ((JdbcPattern) wide).covers((JdbcPattern) narrow);
      case GRPC:
        return ((GrpcPattern) wide).covers((GrpcPattern) narrow);
      case INBOUND:
        return ((InboundPattern) wide).covers((InboundPattern) narrow);
      case METHOD:
        return ((MethodPattern) wide).covers((MethodPattern) narrow);
      default:
        return wide.toString().equals(narrow.toString());
    }
  }

  /** False only if none of the selected calls can have this target. */
  boolean mayReach(String target) {
    return patterns.stream().anyMatch(pattern -> mayReach(pattern, target));
  }

  private boolean mayReach(Object pattern, String target) {
    if (pattern instanceof HttpPattern) {
      HttpPattern http = (HttpPattern) pattern;
      String host = target.substring(0, Math.max(0, target.lastIndexOf(':')));
      return (http.port() < 0 || target.endsWith(":" + http.port()))
          && (http.exactHost() != null
              ? host.equalsIgnoreCase(http.exactHost())
              : host.endsWith(http.hostSuffix()));
    }
    if (pattern instanceof MethodPattern) {
      return ((MethodPattern) pattern).matchesName(target.substring(target.lastIndexOf('.') + 1));
    }
    if (pattern instanceof InboundPattern) {
      return pattern.toString().equals(target);
    }
    Object whole = patternOf(target);
    if (pattern instanceof GrpcPattern && whole != null) {
      return isOver(GrpcPattern.parse(pattern.toString().split("/", -1)[0]), whole);
    }
    // A target's name does not say which driver it has, so the start of a URL may match any.
    boolean isUrl = pattern.toString().regionMatches(true, 0, "jdbc:", 0, 5);
    return whole == null ? !isOneTarget() : isUrl || isOver(pattern, whole);
  }
}
