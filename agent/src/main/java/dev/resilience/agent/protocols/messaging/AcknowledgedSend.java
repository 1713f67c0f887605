package dev.resilience.agent.protocols.messaging;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.agent.weave.WeakIdentityMap;
import dev.resilience.rules.Rule;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A send whose outcome may come after its method has returned. It passes the guard as one attempt
 * in two parts. The first is a blocking call, so sends stay on their threads and in their order.
 * The second is the wait for the acknowledgement, which holds no thread.
 */
public abstract class AcknowledgedSend extends BrokerCall implements MultiPart, RemoteCall {
  /** A client may buffer millions of small messages, and following one takes about 1 KB. */
  private static final int MOST_FOLLOWED = HeapBudget.BODIES.count(4096, 50_000);

  private static final WeakIdentityMap<GuardView, AtomicInteger> FOLLOWED = new WeakIdentityMap<>();

  protected final Environment environment;

  /** Whether the guards wait for {@link #acknowledged}. */
  protected final boolean isFollowed;

  private final boolean expectsAcknowledgement;
  private final Acknowledgements progress;
  private final long number;
  private final AtomicInteger followed;

  /** The guard that enforces cancels its future at a timeout, so shadow rules have their own. */
  private final CompletableFuture<@Nullable Object> forGuard = new CompletableFuture<>();

  private volatile @Nullable CompletableFuture<@Nullable Object> forShadows;

  /** Only the sending thread uses this field. */
  private @Nullable PausedCall paused;

  /** The route must not be empty. */
  protected AcknowledgedSend(
      WovenMethod woven,
      Route route,
      Admission admission,
      Acknowledgements progress,
      boolean expectsAcknowledgement) {
    super(woven, route, admission);
    GuardView first = route.guard != null ? route.guard : route.shadows.get(0);
    AtomicInteger known = FOLLOWED.get(first);
    this.followed = known != null ? known : FOLLOWED.putIfAbsent(first, new AtomicInteger());
    this.environment = first.environment();
    this.progress = progress;
    this.number = progress.numberOfNextSend();
    this.expectsAcknowledgement = expectsAcknowledgement;
    this.isFollowed = expectsAcknowledgement && followed.get() < MOST_FOLLOWED;
  }

  /**
   * Is called once the send has been let in. Returns null, or an exception that the send is to fail
   * with in place of running.
   */
  protected abstract @Nullable Throwable beforeSending(ResilienceCall token);

  /**
   * Is called as the method ends, with its result or with the exception that is to end it. Returns
   * what {@link ResilienceCall#exit} does.
   *
   * @param isOurs whether the exception is the agent's, and not what the client threw
   */
  protected abstract @Nullable Object afterSending(
      @Nullable Object result, @Nullable Throwable thrown, boolean isOurs) throws Throwable;

  /** Is called on any thread when the rule's timeout has passed with no acknowledgement. */
  protected void acknowledgementIsOverdue(Throwable timeout) {}

  /** Says whether a timeout will bound the wait for the acknowledgement. */
  protected final boolean isTimed() {
    return isFollowed && route.guard != null && route.guard.rule().timeout != null;
  }

  /** Takes the broker's answer, on any thread. */
  public final void acknowledged(@Nullable Throwable failure) {
    if (failure == null) {
      progress.arrived(number, environment.now());
    }
    complete(forGuard, failure);
    complete(forShadows, failure);
  }

  private static void complete(
      @Nullable CompletableFuture<@Nullable Object> future, @Nullable Throwable failure) {
    if (future != null && failure != null) {
      future.completeExceptionally(failure);
    } else if (future != null) {
      future.complete(null);
    }
  }

  @Override
  public final ResilienceCall enter(Object receiver, @Nullable Object[] arguments) {
    boolean shadowsComeLater = isFollowed && !route.shadows.isEmpty();
    Route first = shadowsComeLater ? new Route(route.guard, Collections.emptyList()) : route;
    Sending token = new Sending(enter(first, receiver, arguments));
    if (!token.skip) {
      if (shadowsComeLater) {
        CompletableFuture<@Nullable Object> future = new CompletableFuture<>();
        forShadows = future;
        follow(new Route(null, route.shadows), future, null);
      }
      token.obstacle = beforeSending(token);
      token.skip = token.obstacle != null;
    }
    return token;
  }

  private void follow(
      Route guards, CompletableFuture<@Nullable Object> answer, @Nullable PausedCall begun) {
    Calls.get().start(guards, new Awaiting(answer, begun), null, new Object[0], null);
  }

  @Override
  public final boolean continuesLater() {
    return isFollowed;
  }

  @Override
  public final void pause(PausedCall call) {
    paused = call;
  }

  /** That the client has taken a message says nothing about the broker. */
  @Override
  public final Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    boolean isUnknown = thrown == null && expectsAcknowledgement && !isFollowed;
    return isUnknown ? Verdict.IGNORED : super.judge(rule, result, thrown);
  }

  @Override
  protected boolean hearsFromBroker() {
    return expectsAcknowledgement;
  }

  @Override
  public long movedAt() {
    return progress.latestAheadOf(number);
  }

  /** Returns how long the client itself holds the message back before it sends it. */
  protected long lingerNanos() {
    return 0;
  }

  /** The token of the first part, which begins the second as it ends. */
  private final class Sending extends ResilienceCall {
    private final @Nullable ResilienceCall guarded;
    @Nullable Throwable obstacle;

    Sending(@Nullable ResilienceCall guarded) {
      this.guarded = guarded;
      skip = guarded != null && guarded.skip;
      wantsResult = true;
    }

    @Override
    public @Nullable Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments)
        throws Throwable {
      Throwable failure =
          Calls.failureAtExit(guarded, result, obstacle != null ? obstacle : thrown, arguments);
      if (failure != null) {
        complete(forShadows, failure);
      }
      PausedCall begun = paused;
      if (begun != null) {
        paused = null;
        try {
          follow(new Route(route.guard, Collections.emptyList()), forGuard, begun);
        } catch (RuntimeException fault) {
          environment.events.fault(woven, fault);
        } finally {
          begun.release(); // It still holds its permit if a reload has just removed the rule.
        }
      }
      return afterSending(result, failure, failure != thrown);
    }
  }

  /** The wait for the acknowledgement. A shadow rule sees the whole send as this one part. */
  private final class Awaiting extends Operation implements StartsAttempts, MultiPart, RemoteCall {
    private final CompletableFuture<@Nullable Object> answer;
    private final @Nullable PausedCall begun;
    private final long leavesAt = Environment.after(environment.now(), lingerNanos());

    Awaiting(CompletableFuture<@Nullable Object> answer, @Nullable PausedCall begun) {
      super(AcknowledgedSend.this.woven);
      this.answer = answer;
      this.begun = begun;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void follow(CompletableFuture<@Nullable Object> outcome) {
      followed.incrementAndGet();
      outcome.whenComplete(
          (result, thrown) -> {
            followed.decrementAndGet();
            if (thrown instanceof TimedOut && answer.isCancelled()) {
              acknowledgementIsOverdue(thrown);
            }
          });
    }

    @Override
    public CompletableFuture<?> attempt(long deadline) {
      return answer;
    }

    @Override
    public Admission admission() {
      return begun != null ? Admission.UNDER_WAY : AcknowledgedSend.this.admission();
    }

    @Override
    public @Nullable PausedCall resume() {
      return begun;
    }

    @Override
    public boolean continuesLater() {
      return false;
    }

    @Override
    public void pause(PausedCall call) {
      call.release();
    }

    @Override
    public long movedAt() {
      return Math.max(leavesAt, AcknowledgedSend.this.movedAt());
    }

    @Override
    public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
      Verdict verdict = super.judge(rule, result, thrown);
      return verdict == Verdict.HEALTHY ? verdictOnSuccess() : verdict;
    }

    @Override
    protected boolean isFailure(Rule rule, Throwable thrown) {
      return AcknowledgedSend.this.isFailure(rule, thrown);
    }

    @Override
    public Repeatable repeatable(CallView call) {
      return Repeatable.NEVER;
    }

    @Override
    public StoppedBy stoppedBy() {
      return StoppedBy.NOTHING;
    }

    @Override
    public Throwable rejection(String message) {
      return AcknowledgedSend.this.rejection(message);
    }

    @Override
    public Throwable timeout(String message, @Nullable Throwable cause) {
      return AcknowledgedSend.this.timeout(message, cause);
    }

    @Override
    public boolean mayThrow(Class<? extends Throwable> checked) {
      return false;
    }
  }
}
