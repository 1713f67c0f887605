package dev.resilience.rules.schema;

import dev.resilience.rules.FailedResult;
import dev.resilience.rules.Rule;
import java.time.Duration;
import java.util.List;

/** The keys of a policy. All but {@code extends} may stand on a rule too. */
public final class PolicyKeys {
  public static final Section KEYS = new Section();
  static final Section INHERITED = new Section();
  public static final Setting<String> EXTENDS =
      KEYS.add(Setting.one("extends", ValueType.NAME, null, "The policy that this one builds on."));
  public static final Setting<Rule.Per> PER =
      INHERITED.add(
          Setting.choice(
              "per",
              Rule.Per.values(),
              null,
              "Whether state is kept for the whole rule or for each target. Method rules default to rule, others to target."));
  public static final Setting<Rule.Mode> MODE =
      INHERITED.add(
          Setting.choice(
              "mode",
              Rule.Mode.values(),
              Rule.Mode.ENFORCE,
              "Shadow only logs and counts, forcedOpen rejects calls, and off leaves them unguarded."));
  public static final Setting<Section> CIRCUIT_BREAKER =
      section(
          "circuitBreaker",
          BreakerKeys.KEYS,
          "Rejects calls for a while when too many fail or are slow.");
  public static final Setting<Section> BULKHEAD =
      section("bulkhead", BulkheadKeys.KEYS, "Limits the calls that run at once.");
  public static final Setting<Section> RETRY =
      section("retry", RetryKeys.KEYS, "Repeats a failed call where that is safe.");
  public static final Setting<Section> HEDGE =
      section(
              "hedge",
              HedgeKeys.KEYS,
              "Starts a second attempt beside one that is slow, and takes the first answer.")
          .kindSpecific();

  public static final Setting<Section> SHED =
      section(
          "shed",
          ShedKeys.KEYS,
          "Turns away a growing share of calls while the process is short of CPU.");

  public static final Setting<Section> RATE_LIMITER =
      section("rateLimiter", RateLimiterKeys.KEYS, "Limits the calls in each period.");
  public static final Setting<Duration> TIMEOUT =
      INHERITED.add(
          Setting.duration("timeout", null, 1, "Stops an attempt that takes longer.").removable());
  public static final Setting<Duration> IDLE_TIMEOUT =
      INHERITED.add(
          Setting.duration(
                  "idleTimeout",
                  null,
                  1,
                  "The longest silence while reading a body, fetching rows, committing, or awaiting a socket's reply.")
              .removable()
              .kindSpecific());
  public static final Setting<Boolean> INTERRUPT_ON_TIMEOUT =
      INHERITED.add(
          Setting.flag(
              "interruptOnTimeout", true, "Whether a timeout may interrupt a thread that waits."));
  public static final Setting<Boolean> CANCEL_RUNNING_FUTURE =
      INHERITED.add(
          Setting.flag(
                  "cancelRunningFuture",
                  false,
                  "Whether a timeout, or a hedge that wins, cancels the method's own future, which other callers may share.")
              .kindSpecific());
  public static final Setting<Boolean> REJECT_BUFFERED =
      INHERITED.add(
          Setting.flag(
                  "rejectBuffered",
                  false,
                  "Whether the policies act on a send that its client would buffer and deliver later.")
              .kindSpecific());
  public static final Setting<String> THROW =
      INHERITED.add(
          Setting.<String>one(
                  "throw",
                  ValueType.CLASS,
                  null,
                  "The exception class of a method's rejections and timeouts.")
              .removable()
              .kindSpecific());
  public static final Setting<Section> FALLBACK =
      INHERITED.add(
          Setting.section(
                  "fallback",
                  Setting.Shape.LIST,
                  FallbackKeys.KEYS,
                  "What to answer after a failure or a rejection, tried in order.")
              .removable()
              .atMost(20));
  public static final Setting<Section> INJECT =
      section("inject", InjectKeys.KEYS, "A fault in place of the real answer, for drills.");
  public static final Setting<List<FailedResult>> FAILED_RESULTS =
      INHERITED.add(
          Setting.<FailedResult>list(
                  "failedResults", ValueType.RESULT, "Return values that are failures.")
              .kindSpecific());

  static {
    INHERITED.include(FailureKeys.KEYS);
    KEYS.include(INHERITED);
  }

  private static Setting<Section> section(String name, Section keys, String meaning) {
    return INHERITED.add(Setting.section(name, Setting.Shape.ONE, keys, meaning).removable());
  }

  private PolicyKeys() {}
}
