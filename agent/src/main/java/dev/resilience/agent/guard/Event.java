package dev.resilience.agent.guard;

import dev.resilience.agent.policy.breaker.Transition;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/** Something that an operator may want to know. Its text holds nothing of a call's content. */
public final class Event {
  public final long epochMillis = System.currentTimeMillis();
  public final Level level;

  /** One word for machines, such as {@code transition} or {@code woven}. */
  public final String type;

  public final @Nullable String rule;
  public final @Nullable String target;
  public final String message;
  public final @Nullable Transition transition;

  Event(
      Level level,
      String type,
      @Nullable String rule,
      @Nullable String target,
      String message,
      @Nullable Transition transition) {
    this.level = level;
    this.type = type;
    this.rule = rule;
    this.target = target;
    this.message = message;
    this.transition = transition;
  }

  public static Event of(Level level, String type, String message) {
    return new Event(level, type, null, null, message, null);
  }

  public static Event of(Level level, String type, Rule rule, String message) {
    return new Event(level, type, rule.name, null, message, null);
  }

  public static Event of(Level level, String type, Guard guard, String message) {
    return new Event(level, type, guard.name, guard.target, message, null);
  }

  /** The message, after the rule and target that it is about. */
  @Override
  public String toString() {
    if (rule == null) {
      return message;
    }
    return (target == null ? rule : rule + " (" + target + ")") + ": " + message;
  }
}
