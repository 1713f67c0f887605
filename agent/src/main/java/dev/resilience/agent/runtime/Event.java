package dev.resilience.agent.runtime;

import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/** Something that an operator may want to know. Its text holds nothing of a call's content. */
public class Event {
  public final long epochMillis = System.currentTimeMillis();
  public final Level level;

  /** One word for machines, such as {@code transition} or {@code woven}. */
  public final String type;

  public final @Nullable String rule;
  public final @Nullable String target;
  public final String message;

  protected Event(
      Level level, String type, @Nullable String rule, @Nullable String target, String message) {
    this.level = level;
    this.type = type;
    this.rule = rule;
    this.target = target;
    this.message = message;
  }

  public static Event of(Level level, String type, String message) {
    return new Event(level, type, null, null, message);
  }

  public static Event of(Level level, String type, Rule rule, String message) {
    return new Event(level, type, rule.name, null, message);
  }

  /** Makes an event about one target of a rule. */
  public static Event of(Level level, String type, String rule, String target, String message) {
    return new Event(level, type, rule, target, message);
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
