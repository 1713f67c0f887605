package dev.resilience.agent.clients;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.AddressPattern;
import dev.resilience.rules.kind.Kind;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One blocking exchange with a server, whose client needs care after a stop. An object serves one
 * call, and only the watchdog touches it from another thread.
 */
public abstract class ServerCall extends Operation {
  protected final Route route;
  protected final Environment environment;
  private final Admission admission;
  private boolean isFetch;
  private volatile boolean outOfTime;

  protected ServerCall(Site site, Route route, Admission admission) {
    super(site);
    this.route = route;
    this.environment = site.rulebook.environment;
    this.admission = admission;
  }

  /** Finds the guards of a kind whose target is one host and port. */
  public static Route route(Site site, Kind<AddressPattern> kind, String host, int port) {
    List<ActiveRule> matching =
        site.rulebook.current().matching(kind, pattern -> pattern.matches(host, port, ""));
    return matching.isEmpty() ? Route.NONE : Route.of(matching, target(host, port), null);
  }

  /** Spells a server as the log and the metrics do. */
  public static String target(String host, int port) {
    boolean needsBrackets = host.indexOf(':') >= 0 && !host.startsWith("[");
    return (needsBrackets ? "[" + host + "]" : host).toLowerCase(Locale.ROOT) + ":" + port;
  }

  /** Whether a guard caused this failure. */
  public static boolean isOurs(@Nullable Throwable thrown) {
    return Causes.include(thrown, TimedOut.class)
        || Causes.include(thrown, Rejected.class)
        || (thrown != null && Injected.marks(thrown));
  }

  /** Hands the call to its guards. */
  public final @Nullable ResilienceCall enter(Object receiver, @Nullable Object[] arguments) {
    return Calls.get().blocking(route, this, receiver, arguments);
  }

  /**
   * Enters an {@link Admission#EXEMPT} wait that continues a call which has been counted, such as a
   * commit. Only its failure is counted.
   */
  public final ResilienceCall enterAsContinuation(Object receiver) {
    return new Continuation(enter(receiver, InstanceAdapter.NO_ARGUMENTS), true);
  }

  /** Does the same for the wait for a result's next batch, which gives nothing back. */
  public final ResilienceCall enterAsFetch(Object receiver) {
    isFetch = true;
    return enterAsContinuation(receiver);
  }

  /**
   * Enters an {@link Admission#EXEMPT} close that returns nothing. One that is stopped returns
   * normally, since an exception would hide the outcome of the work before it.
   */
  public final ResilienceCall enterAsClose(Object receiver) {
    return new Continuation(enter(receiver, InstanceAdapter.NO_ARGUMENTS), false);
  }

  /** Whether the running attempt has passed its deadline, so that the agent is stopping it. */
  public final boolean isOutOfTime() {
    return outOfTime;
  }

  /** Is called on the watchdog's thread, once {@link #isOutOfTime} is true. */
  protected @Nullable Abort ownAbort() {
    return null;
  }

  /** Is called before each attempt but the first. */
  protected void beforeRetry() {}

  @Override
  public final Admission admission() {
    return admission;
  }

  @Override
  public final @Nullable Abort abort() {
    outOfTime = true;
    return ownAbort();
  }

  @Override
  public final @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    if (call.attempts() > 0) {
      outOfTime = false;
      beforeRetry();
    }
    return null;
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return Repeatable.NEVER;
  }

  /** A call that ends a transaction, a cursor or a connection runs even after an outer deadline. */
  @Override
  public final WhenLate whenLate() {
    return admission == Admission.EXEMPT && !isFetch ? WhenLate.GRACE : WhenLate.REFUSE;
  }

  /** A server's answer is true, however late it comes. */
  @Override
  public WhenStopped whenStopped() {
    return WhenStopped.KEEP_RESULT;
  }

  private final class Continuation extends ResilienceCall {
    private final @Nullable ResilienceCall timed;
    private final boolean reportsFailure;

    Continuation(@Nullable ResilienceCall timed, boolean reportsFailure) {
      this.timed = timed;
      this.reportsFailure = reportsFailure;
      skip = timed != null && timed.skip;
    }

    @Override
    public @Nullable Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments)
        throws Throwable {
      Throwable failure = Calls.failureAtExit(timed, result, thrown, arguments);
      if (failure == null) {
        return KEEP;
      }
      if (!reportsFailure) {
        return failure == thrown ? KEEP : null;
      }
      if (!skip) {
        count(route.guard, failure);
        for (GuardView shadow : route.shadows) {
          count(shadow, failure);
        }
      }
      throw failure;
    }

    private void count(@Nullable GuardView guard, Throwable failure) {
      if (guard == null || judge(guard.rule(), null, failure) != Verdict.FAILURE) {
        return;
      }
      if (failure instanceof TimedOut) {
        guard.recordStall();
      } else {
        guard.recordLateFailure(describe(null, failure));
      }
    }
  }
}
