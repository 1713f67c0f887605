package dev.resilience.rules;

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
  public final Kind kind;
  public final List<HttpPattern> http;
  public final List<JdbcPattern> jdbc;
  public final List<GrpcPattern> grpc;
  public final List<InboundPattern> inbound;

  /** On an HTTP or JDBC rule, the client APIs that the rule is narrowed to, or empty for all. */
  public final List<MethodPattern> method;

  /** What the rule leaves to later rules, although its selector matches. */
  public final Patterns except;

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
      Kind kind,
      List<HttpPattern> http,
      List<JdbcPattern> jdbc,
      List<GrpcPattern> grpc,
      List<InboundPattern> inbound,
      List<MethodPattern> method,
      Patterns except,
      Per per,
      Mode mode,
      @Nullable When when,
      FailureSettings failures,
      @Nullable BreakerSettings circuitBreaker,
      @Nullable BulkheadSettings bulkhead,
      @Nullable RetrySettings retry,
      @Nullable HedgeSettings hedge,
      @Nullable ShedSettings shed,
      @Nullable RateLimiterSettings rateLimiter,
      @Nullable Duration timeout,
      @Nullable Duration idleTimeout,
      boolean interruptOnTimeout,
      boolean cancelRunningFuture,
      boolean rejectBuffered,
      @Nullable String throwClass,
      List<FallbackSettings> fallback,
      @Nullable InjectSettings inject,
      Supplier<SortedMap<String, String>> effective) {
    this.name = name;
    this.kind = kind;
    this.http = Collections.unmodifiableList(new ArrayList<>(http));
    this.jdbc = Collections.unmodifiableList(new ArrayList<>(jdbc));
    this.grpc = Collections.unmodifiableList(new ArrayList<>(grpc));
    this.inbound = Collections.unmodifiableList(new ArrayList<>(inbound));
    this.method = Collections.unmodifiableList(new ArrayList<>(method));
    this.except = except;
    this.per = per;
    this.mode = mode;
    this.when = when;
    this.failures = failures;
    this.circuitBreaker = circuitBreaker;
    this.bulkhead = bulkhead;
    this.retry = retry;
    this.hedge = hedge;
    this.shed = shed;
    this.rateLimiter = rateLimiter;
    this.timeout = timeout;
    this.idleTimeout = idleTimeout;
    this.interruptOnTimeout = interruptOnTimeout;
    this.cancelRunningFuture = cancelRunningFuture;
    this.rejectBuffered = rejectBuffered;
    this.throwClass = throwClass;
    this.fallback = Collections.unmodifiableList(new ArrayList<>(fallback));
    this.inject = inject;
    this.effective = effective;
  }

  /** The patterns of the rule's own kind. */
  public List<?> patterns() {
    switch (kind) {
      case HTTP:
        return http;
      case JDBC:
        return jdbc;
      case GRPC:
        return grpc;
      case INBOUND:
        return inbound;
      default:
        return method;
    }
  }

  /** Whether a drill is on. A shadow rule only counts the faults that it would inject. */
  public boolean injectsFaults() {
    return inject != null && mode == Mode.ENFORCE;
  }

  /** Every setting in force, as dotted key and printable value. Secrets appear as a short hash. */
  public SortedMap<String, String> effective() {
    return effective.get();
  }

  /** What a rule guards. */
  public enum Kind {
    HTTP,
    JDBC,
    GRPC,
    INBOUND,
    METHOD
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
