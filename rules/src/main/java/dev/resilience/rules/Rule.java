package dev.resilience.rules;

import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One rule, with its policy, what that extends and the defaults merged in. */
public final class Rule {
  public final String name;
  public final Kind<?> kind;
  public final Selector selector;
  public final Per per;
  public final Mode mode;
  public final @Nullable When when;
  public final FailureSettings failures;
  public final @Nullable BreakerSettings circuitBreaker;
  public final @Nullable BulkheadSettings bulkhead;
  public final @Nullable RetrySettings retry;
  public final @Nullable HedgeSettings hedge;
  public final @Nullable ShedSettings shed;
  public final @Nullable RateLimiterSettings rateLimiter;
  public final @Nullable Duration timeout;
  public final @Nullable Duration idleTimeout;
  public final boolean interruptOnTimeout;
  public final boolean cancelRunningFuture;
  public final boolean rejectBuffered;

  /** The class that {@code throw} names for a method's rejections and timeouts. */
  public final @Nullable String throwClass;

  public final List<FallbackSettings> fallback;
  public final @Nullable InjectSettings inject;
  private final Supplier<SortedMap<String, String>> effective;

  public Rule(
      String name,
      Selector selector,
      FailureSettings failures,
      Parts parts,
      Supplier<SortedMap<String, String>> effective) {
    this.name = name;
    this.selector = selector;
    this.failures = failures;
    this.effective = effective;
    kind = selector.kind;
    per = parts.per;
    mode = parts.mode;
    when = parts.when;
    circuitBreaker = parts.circuitBreaker;
    bulkhead = parts.bulkhead;
    retry = parts.retry;
    hedge = parts.hedge;
    shed = parts.shed;
    rateLimiter = parts.rateLimiter;
    timeout = parts.timeout;
    idleTimeout = parts.idleTimeout;
    interruptOnTimeout = parts.interruptOnTimeout;
    cancelRunningFuture = parts.cancelRunningFuture;
    rejectBuffered = parts.rejectBuffered;
    throwClass = parts.throwClass;
    fallback = Collections.unmodifiableList(new ArrayList<>(parts.fallback));
    inject = parts.inject;
  }

  /** Whether a drill is on. A shadow rule only counts the faults that it would inject. */
  public boolean injectsFaults() {
    return inject != null && mode == Mode.ENFORCE;
  }

  /** Every setting in force, as dotted key and printable value. Secrets appear as a short hash. */
  public SortedMap<String, String> effective() {
    return effective.get();
  }

  /** Collects the optional parts of a rule by name. A rule copies them, and keeps no reference. */
  public static final class Parts {
    public Per per = Per.RULE;
    public Mode mode = Mode.ENFORCE;
    public @Nullable When when;
    public @Nullable BreakerSettings circuitBreaker;
    public @Nullable BulkheadSettings bulkhead;
    public @Nullable RetrySettings retry;
    public @Nullable HedgeSettings hedge;
    public @Nullable ShedSettings shed;
    public @Nullable RateLimiterSettings rateLimiter;
    public @Nullable Duration timeout;
    public @Nullable Duration idleTimeout;
    public boolean interruptOnTimeout;
    public boolean cancelRunningFuture;
    public boolean rejectBuffered;
    public @Nullable String throwClass;
    public List<FallbackSettings> fallback = Collections.emptyList();
    public @Nullable InjectSettings inject;
  }

  /** Whether a rule keeps one set of state, or one for each target. */
  public enum Per {
    RULE,
    TARGET
  }

  /** What a rule does with its verdicts. */
  public enum Mode {
    ENFORCE,
    SHADOW,
    FORCED_OPEN,
    OFF
  }
}
