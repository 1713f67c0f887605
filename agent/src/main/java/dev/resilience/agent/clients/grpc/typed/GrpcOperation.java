package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.StartsAttempts;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.FailureSettings;
import dev.resilience.rules.HedgeSettings;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a gRPC call's status means, and when the call may be made again. */
abstract class GrpcOperation extends Operation implements StartsAttempts, RemoteCall {
  /** These codes stand for HTTP's 429 and 5xx, less UNIMPLEMENTED, which is 501. */
  private static final Set<Status.Code> FAILURES =
      EnumSet.of(
          Status.Code.UNAVAILABLE,
          Status.Code.DEADLINE_EXCEEDED,
          Status.Code.RESOURCE_EXHAUSTED,
          Status.Code.INTERNAL,
          Status.Code.UNKNOWN,
          Status.Code.DATA_LOSS);

  /** The codes that tell of the server's state, whatever the request was. */
  private static final Set<Status.Code> OF_TARGET =
      EnumSet.of(
          Status.Code.UNAVAILABLE, Status.Code.DEADLINE_EXCEEDED, Status.Code.RESOURCE_EXHAUSTED);

  private static final Metadata.Key<String> PUSHBACK =
      Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);

  /** These are gRPC's words for a gateway's HTTP error, and Envoy's for a server that it lost. */
  private static final Pattern FROM_GATEWAY = Pattern.compile("HTTP status code 5|^upstream ");

  final Rpc rpc;
  final Route route;
  final Environment environment;
  final TransportStreams streams = new TransportStreams(this);

  /** The future of the whole call. */
  volatile @Nullable CompletableFuture<?> outcome;

  GrpcOperation(Rpc rpc, Route route) {
    super(rpc.site);
    this.rpc = rpc;
    this.route = route;
    environment = rpc.site.rulebook.environment;
  }

  /** Takes a status after which gRPC tries no more, as soon as the transport has it. */
  void end(Status status) {}

  /**
   * Is called when the server has ended a stream that it has answered. The status follows only once
   * the application has read all of the messages.
   */
  void serverFinished() {}

  /** Whether the request could be sent a second time. */
  boolean isReplayable() {
    return rpc.isUnary();
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> call) {
    outcome = call;
  }

  @Override
  public final Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    if (!(thrown instanceof RpcOutcome)) {
      return super.judge(rule, result, thrown);
    }
    Status.Code code = ((RpcOutcome) thrown).status.getCode();
    FailureSettings failures = rule.failures;
    if ((failures.ignoreStatuses != null && failures.ignoreStatuses.contains(code.value()))
        || isListed(thrown, failures.ignoreExceptions)) {
      return Verdict.IGNORED;
    }
    boolean failed =
        failures.recordStatuses != null
            ? failures.recordStatuses.contains(code.value())
            : FAILURES.contains(code);
    if (failed || (isListed(thrown, failures.recordExceptions) && !isCancellation(thrown))) {
      return Verdict.FAILURE;
    }
    return code == Status.Code.CANCELLED ? Verdict.IGNORED : Verdict.HEALTHY;
  }

  /** A list may name the exception that a stub makes of a status, or the cause of the status. */
  private static boolean isListed(Throwable outcome, List<String> classNames) {
    Status status = ((RpcOutcome) outcome).status;
    return !classNames.isEmpty()
        && (Causes.includeAny(status.asRuntimeException(), classNames)
            || Causes.includeAny(status.asException(), classNames));
  }

  /** A status that the server sent is an answer, whatever its code. */
  @Override
  protected final boolean isCancellation(Throwable thrown) {
    return thrown instanceof RpcOutcome
        ? ((RpcOutcome) thrown).status.getCode() == Status.Code.CANCELLED
            && !streams.allWereAnswered()
        : super.isCancellation(thrown);
  }

  @Override
  protected final boolean isFailure(Rule rule, Throwable thrown) {
    return FAILURES.contains(RpcOutcome.of(thrown).status.getCode());
  }

  @Override
  public final String describe(@Nullable Object result, @Nullable Throwable thrown) {
    return thrown instanceof RpcOutcome
        ? "gRPC " + ((RpcOutcome) thrown).status.getCode()
        : super.describe(result, thrown);
  }

  @Override
  public final boolean mayBeFaultOfRequest(@Nullable Object result, @Nullable Throwable thrown) {
    return thrown instanceof RpcOutcome
        && !OF_TARGET.contains(((RpcOutcome) thrown).status.getCode())
        && streams.allWereAnswered();
  }

  @Override
  public final boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    return thrown instanceof RpcOutcome
        ? (verdict == Verdict.FAILURE
                && retry.retryStatuses.contains(((RpcOutcome) thrown).status.getCode().value()))
            || isListed(thrown, retry.retryExceptions)
        : super.isWorthRetrying(retry, verdict, result, thrown);
  }

  @Override
  public final Repeatable repeatable(CallView call) {
    if (!isReplayable() || rpc.isOver()) {
      return Repeatable.NEVER;
    }
    return Repeatable.safeIf(
        rpc.method.isSafe()
            || (rpc.method.isIdempotent() && hasFinished(call.thrown()))
            || (call.thrown() instanceof RpcOutcome && streams.neverLeft()));
  }

  /** An idempotent write that is still running could take effect after the caller's next one. */
  private boolean hasFinished(@Nullable Throwable thrown) {
    if (!(thrown instanceof RpcOutcome) || !streams.allWereAnswered()) {
      return false;
    }
    Status status = ((RpcOutcome) thrown).status;
    return status.getCode() != Status.Code.DEADLINE_EXCEEDED
        && !FROM_GATEWAY.matcher(String.valueOf(status.getDescription())).find();
  }

  @Override
  public final Repeatable repeatableAtOnce(@Nullable Object[] arguments) {
    return isReplayable() ? Repeatable.safeIf(rpc.method.isSafe()) : Repeatable.NEVER;
  }

  @Override
  public final boolean runsSideBySide() {
    return true;
  }

  @Override
  public final @Nullable Object @Nullable [] beforeAttempt(CallView call) {
    RetrySettings retry = call.rule().retry;
    if (retry != null && rpc.isUnary()) {
      streams.spareAttempts = retry.maxAttempts - call.attempts() - 1;
    }
    HedgeSettings hedge = call.rule().hedge;
    if (hedge != null && !repeatableAtOnce(call.arguments()).allows(hedge.idempotent)) {
      call.warnOnce("hedge has no effect on streams, nor on calls that are not marked idempotent");
    }
    return null;
  }

  /** A pushback that is negative or no number asks for no retry at all. */
  @Override
  public final long retryAfterNanos(@Nullable Object result, @Nullable Throwable thrown) {
    String pushback =
        thrown instanceof RpcOutcome ? ((RpcOutcome) thrown).trailers.get(PUSHBACK) : null;
    if (pushback == null) {
      return -1;
    }
    return pushback.matches("[0-9]{1,18}")
        ? TimeUnit.MILLISECONDS.toNanos(Long.parseLong(pushback))
        : Environment.NEVER;
  }

  @Override
  public final int ownResends() {
    return streams.takeResends();
  }

  @Override
  public final boolean mayThrow(Class<? extends Throwable> checked) {
    return true;
  }

  @Override
  public final Throwable rejection(String message) {
    return IoFailures.rejection(message);
  }

  @Override
  public final Throwable timeout(String message, @Nullable Throwable cause) {
    return IoFailures.timeout(message, null);
  }

  @Override
  public final Object injectedStatus(CallView call, int status) throws RpcOutcome {
    throw new RpcOutcome(
        Status.fromCodeValue(status).withDescription(call.guard().says("injected this fault")));
  }
}
