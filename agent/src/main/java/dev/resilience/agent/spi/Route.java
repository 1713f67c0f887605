package dev.resilience.agent.spi;

import dev.resilience.rules.Glob;
import dev.resilience.rules.Rule;
import dev.resilience.rules.When;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The guards that one call passes: any number in shadow mode, and at most one that enforces. */
public final class Route {
  public static final Route NONE = new Route(null, Collections.emptyList());

  public final @Nullable GuardView guard;
  public final List<GuardView> shadows;

  public Route(@Nullable GuardView guard, List<GuardView> shadows) {
    this.guard = guard;
    this.shadows = shadows;
  }

  /**
   * Follows the rules whose selectors match a call, in the order of the file, to the first that is
   * not a shadow.
   *
   * @param headers the request's, by name; null for a call that has none
   */
  public static Route of(
      List<ActiveRule> matching,
      String target,
      @Nullable Function<String, @Nullable String> headers) {
    return of(matching, target, headers, null);
  }

  /** The same for a call that another thread, of this name, has asked for. */
  public static Route of(
      List<ActiveRule> matching,
      String target,
      @Nullable Function<String, @Nullable String> headers,
      @Nullable String caller) {
    return of(matching, active -> target, headers, caller);
  }

  /** The same where each rule has its own name for the target. */
  public static Route of(
      List<ActiveRule> matching,
      Function<ActiveRule, String> target,
      @Nullable Function<String, @Nullable String> headers,
      @Nullable String caller) {
    return of(matching, target, when -> holds(when, headers, caller));
  }

  /**
   * The route of a call with a text, such as a statement. The text is null for a call that has
   * none, such as connecting.
   */
  static Route ofText(List<ActiveRule> matching, String target, @Nullable String text) {
    return of(matching, active -> target, when -> holds(when, null, null) && when.holdsFor(text));
  }

  private static Route of(
      List<ActiveRule> matching, Function<ActiveRule, String> target, Predicate<When> holds) {
    List<GuardView> shadows = Collections.emptyList();
    for (ActiveRule active : matching) {
      if (active.rule.when != null && !holds.test(active.rule.when)) {
        continue;
      }
      if (active.rule.mode == Rule.Mode.OFF) {
        break;
      }
      if (active.rule.mode != Rule.Mode.SHADOW) {
        return new Route(active.guardFor(target.apply(active)), shadows);
      }
      shadows = new ArrayList<>(shadows);
      shadows.add(active.guardFor(target.apply(active)));
    }
    return shadows.isEmpty() ? NONE : new Route(null, shadows);
  }

  private static boolean holds(
      When when, @Nullable Function<String, @Nullable String> headers, @Nullable String caller) {
    if (when.thread != null
        && !when.thread.matches(caller != null ? caller : Thread.currentThread().getName())) {
      return false;
    }
    for (Map.Entry<String, Glob> wanted : when.header.entrySet()) {
      String value = headers == null ? null : headers.apply(wanted.getKey());
      if (value == null || !wanted.getValue().matches(value)) {
        return false;
      }
    }
    return true;
  }

  public boolean isEmpty() {
    return guard == null && shadows.isEmpty();
  }

  boolean isStale() {
    for (int i = 0; i < shadows.size(); i++) {
      if (shadows.get(i).isRetired()) {
        return true;
      }
    }
    return guard != null && guard.isRetired();
  }
}
