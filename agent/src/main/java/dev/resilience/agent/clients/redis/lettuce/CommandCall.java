package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.clients.redis.LettuceCaller;
import dev.resilience.agent.clients.redis.LettuceCaller.Style;
import dev.resilience.agent.protocols.redis.CacheMisses;
import dev.resilience.agent.protocols.redis.CleanUp;
import dev.resilience.agent.protocols.redis.CommandName.Role;
import dev.resilience.agent.protocols.redis.Fills;
import dev.resilience.agent.protocols.redis.RedisServer;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.kind.RedisKind;
import io.lettuce.core.output.StreamingOutput;
import io.lettuce.core.protocol.DefaultEndpoint;
import io.lettuce.core.protocol.RedisCommand;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One command's way through a guard, at whose end the caller's own command is completed. */
final class CommandCall extends LettuceOperation implements FallbackAnswers, RemoteCall {
  private final Session session;
  private final DefaultEndpoint endpoint;
  private final RedisServer server;
  private final LettuceRequest request;
  private final RedisCommand<?, ?, ?> command;
  private final LettuceCaller caller;
  private final Style style;
  private final long number;
  private final Thread thread = Thread.currentThread();

  /** These are set before the call starts. */
  private @Nullable GuardView guard;

  private boolean standsAlone;

  /** Whether a timeout leaves the command to Lettuce, to be sent when it can be. */
  private boolean outlastsTimeout;

  /** What the command has to do with earlier cache misses. */
  Fills.Relation relation = Fills.Relation.NONE;

  /** It is null unless the server's misses are followed, and the reply comes value by value. */
  private volatile @Nullable StreamedValues<?> streamed;

  private volatile @Nullable Attempt<?, ?, ?> attempt;
  private volatile long begunAt;

  /** Whether the caller or Lettuce's own timeout has ended the caller's command. */
  private volatile boolean hasEndedElsewhere;

  /** The result of a call that a fallback has answered. */
  private static final class Answer {
    final @Nullable Object reply;

    Answer(@Nullable Object reply) {
      this.reply = reply;
    }
  }

  CommandCall(
      WovenMethod woven,
      Session session,
      DefaultEndpoint endpoint,
      RedisServer server,
      LettuceRequest request,
      LettuceCaller caller,
      Style style) {
    super(woven, Admission.ORDINARY);
    this.session = session;
    this.endpoint = endpoint;
    this.server = server;
    this.request = request;
    this.caller = caller;
    this.style = style;
    command = request.written;
    number = caller.nextNumber();
  }

  /**
   * Returns false if the command is better left alone. That is a write which may be neither
   * rejected nor dropped, when too many already wait whose callers have left.
   */
  boolean chooseAdmission(Route route, boolean isInTransaction) {
    guard = route.guard;
    Rule rule = (guard != null ? guard : route.shadows.get(0)).rule();
    boolean writes = !request.command().onlyReads();
    standsAlone = !isInTransaction && style != Style.PIPELINES;
    if (!standsAlone || CleanUp.includes(request, rule)) {
      admission = Admission.UNDER_WAY;
    } else if (writes && style == Style.GOES_ON && !rule.rejectBuffered) {
      admission = Admission.BUFFERED;
    }
    outlastsTimeout = writes && (admission != Admission.ORDINARY || !rule.rejectBuffered);
    if (outlastsTimeout && !session.canKeepAnother()) {
      outlastsTimeout = false;
      return admission == Admission.ORDINARY;
    }
    return true;
  }

  @Override
  public void follow(CompletableFuture<@Nullable Object> outcome) {
    if (outlastsTimeout) {
      begunAt = session.environment.now();
    }
    if (style != Style.WAITS && command.getOutput() instanceof StreamingOutput) {
      followValues((StreamingOutput<?>) command.getOutput());
    }
    session.lettuce.onEnd(command, (result, thrown) -> commandEnded(outcome, thrown));
    Future<?> unused = outcome.whenComplete(this::complete);
  }

  private void followValues(StreamingOutput<?> output) {
    GuardView cache = guardOfCacheRead();
    if (cache != null && output.getSubscriber() != null) {
      streamed =
          new StreamedValues<>(
              output, CacheMisses.noterOfAbsentValues(cache, server, request, waitingThread()));
    }
  }

  /** Lettuce's own timeout fails the command if it is async, and cancels it if it is sync. */
  private void commandEnded(CompletableFuture<?> outcome, @Nullable Throwable thrown) {
    if (outcome.isDone()) {
      return;
    }
    hasEndedElsewhere = true;
    Attempt<?, ?, ?> running = attempt;
    if (thrown == null || running == null || !showsOutage(thrown)) {
      outcome.cancel(true);
    } else {
      running.end.completeExceptionally(thrown);
    }
  }

  @Override
  public CompletableFuture<?> attempt(long deadline) throws Throwable {
    if (guard != null && admission == Admission.ORDINARY && isOvertaken()) {
      throw rejection(
          guard.says("rejected the call: a later write has gone ahead while it waited"));
    }
    if (attempt != null) {
      command.getOutput().setError((String) null);
    }
    Attempt<?, ?, ?> next = new Attempt<>(session, command);
    attempt = next;
    return next.end;
  }

  /** Whether sending the command now would change the order in which its thread issued it. */
  private boolean isOvertaken() {
    return style != Style.WAITS && caller.hasOvertaken(number);
  }

  @Override
  public void listening(Object end) {
    Attempt<?, ?, ?> begun = attempt;
    if (begun != null && begun.end == end) {
      send(begun);
    }
  }

  private void send(Attempt<?, ?, ?> begun) {
    if (!request.command().onlyReads()) {
      caller.sendsWrite(number);
    }
    if (standsAlone) {
      session.staleKeys.delete(endpoint);
      if (request.command().role == Role.CLEAN_UP) {
        Future<?> unused = begun.end.whenComplete((result, thrown) -> cleanUpEnded(thrown));
      }
    }
    session.lettuce.write(endpoint, begun);
  }

  /** A delete that has waited for a restart is refused if the server is still loading its data. */
  private void cleanUpEnded(@Nullable Throwable thrown) {
    if (StaleKeyDeletes.needsRepeating(thrown) && CacheMisses.deletesEntries(server, request)) {
      session.staleKeys.add(request);
    }
  }

  @Override
  public void cancel(Object end, boolean mayInterrupt) {
    Attempt<?, ?, ?> running = attempt;
    if (running != null && !hasEndedElsewhere) {
      leaveBehind(running);
    }
  }

  private void leaveBehind(Attempt<?, ?, ?> running) {
    if (!outlastsTimeout) {
      running.leaveBehind(Long.MIN_VALUE, false);
      // Lettuce would keep it until the reconnect, and timeouts would fill the heap.
      session.lettuce.reconnectBuffer.require(endpoint).remove(running);
      return;
    }
    // Without its EXEC or DISCARD the connection would go on queueing other callers' commands, and
    // without its delete a cache would keep a stale entry.
    long keptFor =
        request.command().role == Role.TRANSACTION || CacheMisses.deletesEntries(server, request)
            ? Environment.NEVER
            : Internals.ownTimeoutNanos(endpoint, style == Style.WAITS);
    running.leaveBehind(Environment.after(begunAt, keptFor), request.command().is("EXEC"));
  }

  private void complete(@Nullable Object result, @Nullable Throwable thrown) {
    // This comes first, or a miss of the agent's would be noted as the server's.
    StreamedValues<?> values = streamed;
    boolean hasNotedValues = values != null && values.end();
    Throwable failure = thrown == null ? null : Causes.unwrap(thrown);
    if (relation != Fills.Relation.NONE
        && (result instanceof Answer || (failure != null && showsOutage(failure)))) {
      session.staleKeys.add(request);
    }
    if (hasEndedElsewhere) {
      return;
    }
    if (result instanceof Answer) {
      Replies.give(command, ((Answer) result).reply);
    } else if (failure == null) {
      try {
        GuardView cache = hasNotedValues ? null : guardOfCacheRead();
        if (cache != null) {
          CacheMisses.noteReply(cache, server, request, Replies.outline(command), waitingThread());
        }
      } finally {
        command.complete();
      }
    } else if (failure instanceof Attempt.ErrorReply) {
      command.complete(); // Lettuce makes its own exception of an error, or follows a redirection.
    } else if (!(failure instanceof CancellationException)) {
      if (failure instanceof TimedOut) {
        afterTimeout();
      }
      command.completeExceptionally(failure);
    } else if (!command.isCancelled()) {
      command.cancel();
    }
  }

  /** Returns null unless the command is a read whose guard wants to know of the server's misses. */
  private @Nullable GuardView guardOfCacheRead() {
    boolean isCacheRead =
        standsAlone
            && guard != null
            && CacheMisses.areGivenBy(guard)
            && RedisKind.CACHE_READS.contains(request.command().name);
    return isCacheRead ? guard : null;
  }

  private @Nullable Thread waitingThread() {
    return style == Style.WAITS ? thread : null;
  }

  private void afterTimeout() {
    if (attempt == null && outlastsTimeout) { // The time ran out before the attempt could begin.
      Attempt<?, ?, ?> late = new Attempt<>(session, command);
      leaveBehind(late);
      send(late);
    }
    if (request.command().is("MULTI")) {
      session.discard(endpoint);
    }
  }

  @Override
  public Repeatable repeatable(CallView call) {
    Attempt<?, ?, ?> last = attempt;
    boolean waitsInBuffer = outlastsTimeout && call.thrown() instanceof TimedOut;
    if (!canBeAnsweredAgain(call) || waitsInBuffer || isOvertaken() || isOfBurst()) {
      return Repeatable.NEVER;
    }
    if (last != null && last.wasSentAgain()) {
      // A refusal answers the last sending alone, and the server may have run an earlier one.
      return Repeatable.safeIf(request.command().onlyReads());
    }
    // Lettuce may be encoding an attempt at the very moment of its timeout.
    boolean wasSent = last != null && (last.wasSent() || call.thrown() instanceof TimedOut);
    return repeatable(call, request, wasSent);
  }

  /** Whether the caller has gone on, and the command must run before the caller's next. */
  private boolean isOfBurst() {
    return style != Style.WAITS && admission != Admission.ORDINARY;
  }

  /** Whether the caller still waits, and its output holds nothing but an error at most. */
  private boolean canBeAnsweredAgain(CallView call) {
    Attempt<?, ?, ?> last = attempt;
    return standsAlone
        && !hasEndedElsewhere
        && !endpoint.isClosed()
        && (last == null || !last.hasUsedOutput() || call.thrown() instanceof Attempt.ErrorReply);
  }

  @Override
  public Repeatable repeatableAtOnce(@Nullable Object[] arguments) {
    return standsAlone && request.command().onlyReads() ? Repeatable.SAFE : Repeatable.NEVER;
  }

  @Override
  public @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback) {
    if (!CacheMisses.isOutage(call) || !canBeAnsweredAgain(call)) {
      return null;
    }
    if (relation == Fills.Relation.FILL_OF_REAL_MISS) {
      return CompletableFuture.completedFuture(new Answer(Fills.replyTo(request)));
    }
    return CacheMisses.canAnswer(server, request)
        ? CompletableFuture.completedFuture(
            new Answer(CacheMisses.answer(call, request, waitingThread())))
        : null;
  }

  /** A command in a burst is not late while those before it are being answered. */
  @Override
  public long movedAt() {
    Attempt<?, ?, ?> running = attempt;
    if (running != null && running.waitsForSubscriber()) {
      return session.environment.now();
    }
    return isOfBurst() ? session.answeredAt : Long.MIN_VALUE;
  }
}
