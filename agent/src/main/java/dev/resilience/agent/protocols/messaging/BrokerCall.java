package dev.resilience.agent.protocols.messaging;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.protocols.transactions.GlobalTransaction;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.PatientCaller;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One connect or send. A broker's connection is shared, so nothing stops such a call but what a
 * subclass knows to be safe. Its refusals are I/O errors, unless the subclass spells them
 * otherwise.
 */
public abstract class BrokerCall extends Operation {
  protected final Route route;

  /**
   * Whether the agent may fail the call. That could lose a send that the client would deliver by
   * itself, or leave a transaction with a message missing.
   */
  protected final boolean mayBeFailed;

  /** Whether a timeout may end the call. A consumer's call is spared as well. */
  protected final boolean mayBeStopped;

  private final Admission admission;

  /**
   * Describes a call.
   *
   * @param admission {@link Admission#UNDER_WAY} for a send in the broker's own transaction
   */
  protected BrokerCall(WovenMethod woven, Route route, Admission admission) {
    super(woven);
    this.route = route;
    mayBeFailed =
        route.guard != null
            && admission != Admission.UNDER_WAY
            && (admission != Admission.BUFFERED || route.guard.rule().rejectBuffered);
    // A send in parts does not wait for the broker here, so it asks only when it has to.
    mayBeStopped = mayBeFailed && (isMultiPart || !isOnConsumersThread());
    boolean continuesGlobalWork =
        admission != Admission.EXEMPT && GlobalTransaction.isUnderWayHere();
    this.admission = continuesGlobalWork ? Admission.UNDER_WAY : admission;
  }

  /**
   * Says whether this thread handles a message, and the rule lets such threads wait. If their sends
   * were stopped, the message would be lost, or come again and be sent on twice.
   */
  public final boolean isOnConsumersThread() {
    PatientCaller caller = PatientCaller.current();
    return caller != null
        && route.guard != null
        && PatientCaller.waitLimitNanos(route.guard.rule(), true) > 0
        && caller.isStillHandled();
  }

  /** Says how a send is let in. */
  public static Admission ofSend(boolean isInTransaction, boolean isBuffered) {
    if (isInTransaction) {
      return Admission.UNDER_WAY;
    }
    return isBuffered ? Admission.BUFFERED : Admission.ORDINARY;
  }

  /** Says whether this version of the client passes a send on to an overload that is woven too. */
  public static boolean hasLongerOverload(Site site) {
    int parameters = site.methodType().parameterCount();
    return Arrays.stream(site.type().getMethods())
        .anyMatch(
            other -> other.getName().equals(site.name()) && other.getParameterCount() > parameters);
  }

  /** Hands the call to its guards, and returns the token for the woven method. */
  public @Nullable ResilienceCall enter(Object receiver, @Nullable Object[] arguments) {
    return route.isEmpty() ? null : enter(route, receiver, arguments);
  }

  /** While calls come that would make true probes, closing the circuit is left to them. */
  final @Nullable ResilienceCall enter(
      Route guards, Object receiver, @Nullable Object[] arguments) {
    boolean mayProbe =
        admission == Admission.ORDINARY
            || admission == Admission.CONNECT
            || admission == Admission.BUFFERED;
    if (route.guard != null && !route.guard.isCircuitClosed() && mayProbe && hearsFromBroker()) {
      SuspectedHangs.note(route.guard);
    }
    return Calls.get().blocking(guards, this, receiver, arguments);
  }

  /** Says whether the call's outcome is the broker's answer, and not the client's own. */
  protected boolean hearsFromBroker() {
    return admission != Admission.BUFFERED && admission != Admission.UNDER_WAY;
  }

  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    Verdict verdict = super.judge(rule, result, thrown);
    return verdict == Verdict.HEALTHY ? verdictOnSuccess() : verdict;
  }

  final Verdict verdictOnSuccess() {
    return route.guard != null && !hearsFromBroker() && SuspectedHangs.include(route.guard)
        ? Verdict.IGNORED
        : Verdict.HEALTHY;
  }

  @Override
  public final boolean wasAnsweredByClient(@Nullable Object result, @Nullable Throwable thrown) {
    return thrown == null && !hearsFromBroker();
  }

  @Override
  public final Admission admission() {
    return admission;
  }

  @Override
  protected final boolean isFailure(Rule rule, Throwable thrown) {
    return Injected.marks(thrown) || isOutage(thrown);
  }

  /** Says whether an exception shows an outage, and not what a healthy broker refuses. */
  protected abstract boolean isOutage(Throwable thrown);

  @Override
  public Throwable rejection(String message) {
    return IoFailures.rejection(message);
  }

  @Override
  public final Throwable timeout(String message, @Nullable Throwable cause) {
    if (route.guard != null) {
      SuspectedHangs.note(route.guard);
    }
    return timeoutException(message, cause);
  }

  protected Throwable timeoutException(String message, @Nullable Throwable cause) {
    return IoFailures.timeout(message, cause);
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return IOException.class.isAssignableFrom(checked);
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return Repeatable.NEVER;
  }

  @Override
  public final StoppedBy stoppedBy() {
    return mayBeStopped ? safeStop() : StoppedBy.NOTHING;
  }

  /** Says what may be done to the thread at this moment. The watchdog asks. */
  protected StoppedBy safeStop() {
    return StoppedBy.NOTHING;
  }

  @Override
  public WhenStopped whenStopped() {
    return WhenStopped.KEEP_RESULT;
  }

  @Override
  public final WhenLate whenLate() {
    return mayBeFailed ? WhenLate.REFUSE : WhenLate.RUN;
  }
}
