package dev.resilience.rules.kind;

import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.Setting;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Describes one kind of call to the rules file and the commands. A subclass says in its constructor
 * which settings and fallbacks apply, and overrides only the answers in which its kind differs. A
 * descriptor does not change after that. It is made at every start, so it uses no lambdas.
 *
 * @param <P> the patterns of this kind's selector
 */
public abstract class Kind<P extends CallPattern> {
  /** This stands for the default port of a kind that has none, or more than one. */
  public static final int NO_PORT = -1;

  /** The key names the selector in a rules file, and the kind in metrics and messages. */
  public final String key;

  /** A client connects to this port if its address names none. */
  public final int defaultPort;

  public final Setting<List<P>> selector;

  private final Set<Setting<?>> taken = new HashSet<>();
  private final Map<Setting<?>, String> reasonsForRefusal = new HashMap<>();
  private final Map<Setting<?>, Object> defaults = new HashMap<>();

  /**
   * The last two texts go into messages, the JSON Schema and the reference table.
   *
   * @param syntax what one pattern is called, as in "an HTTP pattern"
   * @param meaning a sentence about what the selector selects, with an example
   */
  Kind(String key, int defaultPort, String syntax, String meaning) {
    this.key = key;
    this.defaultPort = defaultPort;
    selector = Setting.selector(key, syntax, meaning);
    byDefault(PolicyKeys.PER, Rule.Per.TARGET);
  }

  /** Opts in to settings and fallbacks that are declared as {@code kindSpecific}. */
  final void takes(Setting<?>... settings) {
    Collections.addAll(taken, settings);
  }

  /** Opts out of settings, for a reason that the user is told. */
  final void refuses(String reason, Setting<?>... settings) {
    for (Setting<?> setting : settings) {
      reasonsForRefusal.put(setting, reason);
    }
  }

  /** Opts out of thread-pool bulkheads. */
  final void refusesThreadPools() {
    refuses(
        "the call has to stay on its caller's thread",
        BulkheadKeys.MAX_THREADS,
        BulkheadKeys.CORE_THREADS,
        BulkheadKeys.QUEUE,
        BulkheadKeys.KEEP_ALIVE);
  }

  /** Gives a setting another default in rules of this kind. */
  final <T> void byDefault(Setting<T> setting, T value) {
    defaults.put(setting, value);
  }

  public final boolean accepts(Setting<?> setting) {
    return whyNot(setting) == null && (!setting.isKindSpecific() || taken.contains(setting));
  }

  /** Returns null where the kind alone explains why the setting does not apply, or if it does. */
  public final @Nullable String whyNot(Setting<?> setting) {
    return reasonsForRefusal.get(setting);
  }

  /** Returns null if the setting's own default holds. */
  public final @Nullable Object defaultOf(Setting<?> setting) {
    return defaults.get(setting);
  }

  /** Reads a pattern, or throws an IllegalArgumentException whose message does not quote it. */
  public abstract P parse(String text);

  /** Returns the pattern that selects just this target, or null if its label is no such pattern. */
  public final @Nullable P patternOf(String target) {
    try {
      return isPattern(target) ? parse(target) : null;
    } catch (IllegalArgumentException notAPattern) {
      return null;
    }
  }

  /** Says whether a target's label, read as a pattern, means that target and no other. */
  boolean isPattern(String target) {
    return target.matches(Address.HOST_AND_PORT);
  }

  /**
   * Returns the kind of a rule that has these patterns. It throws an IllegalArgumentException if
   * they cannot stand in one rule.
   */
  public Kind<?> kindOfRuleWith(List<P> patterns) {
    return this;
  }

  /** Lists the methods of a client's class by which a {@code method} selector means this kind. */
  List<String> clientMethodsOf(String className) {
    return Collections.emptyList();
  }

  /** Tells the user what to do about a rule that has this selector and a later kind's too. */
  public String adviceOnSecondSelector(Kind<?> second) {
    return "make it two rules";
  }

  /** Says whether an entry of a status list, such as 503, is one of this kind's statuses. */
  public boolean ownsStatus(String status) {
    return false;
  }

  /** Says whether {@code healthCheck} may be a path, which is then asked of the target itself. */
  public boolean acceptsHealthCheckPath() {
    return false;
  }

  /** Says whether a call runs the application's own code, which may make calls of other kinds. */
  public boolean isApplicationCode() {
    return false;
  }

  /** Says whether a breaker may stop a probe that hangs, although the rule has no timeout. */
  public boolean mayStopProbes() {
    return false;
  }

  /** Reports settings that are valid alone, but unsafe or useless for this kind. */
  public void check(Rule rule, Report report) {}

  /** Reports a fallback that this kind takes, but that could be wrong for these patterns. */
  public void checkFallback(FallbackSettings fallback, Selector selected, Report report) {}

  @Override
  public final String toString() {
    return key;
  }
}
