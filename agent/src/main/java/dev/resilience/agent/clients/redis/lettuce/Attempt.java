package dev.resilience.agent.clients.redis.lettuce;

import dev.resilience.agent.runtime.Environment;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.CommandWrapper;
import io.lettuce.core.protocol.DemandAware;
import io.lettuce.core.protocol.RedisCommand;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What Lettuce is given in place of the caller's command. Its reply is decoded into that command's
 * output, but its end goes to the guard.
 */
final class Attempt<K, V, T> extends CommandWrapper<K, V, T> implements DemandAware.Sink {
  /** It completes with this attempt, or fails with what Lettuce or the server has said. */
  final CompletableFuture<Object> end = new CompletableFuture<>();

  private final Session session;

  /** The reply goes here. It is null until the reply begins or the attempt is left behind. */
  private final AtomicReference<@Nullable CommandOutput<K, V, T>> output = new AtomicReference<>();

  private final AtomicBoolean isKept = new AtomicBoolean();
  private volatile boolean isEncoded;
  private volatile boolean isEncodedAgain;
  private volatile boolean isOver;
  private volatile boolean isLeftBehind;
  private volatile long keptUntil;

  /** An error that the server has answered, which is in the output too. */
  static final class ErrorReply extends RedisCommandExecutionException {
    private static final long serialVersionUID = 1;

    ErrorReply(String error) {
      super(error);
    }
  }

  Attempt(Session session, RedisCommand<K, V, T> command) {
    super(command);
    this.session = session;
  }

  /** Whether the command has been put on the wire. */
  boolean wasSent() {
    return isEncoded;
  }

  /** Whether Lettuce has sent the command once more, after a reconnect. */
  boolean wasSentAgain() {
    return isEncodedAgain;
  }

  /** Whether a part of a reply may be in the caller's output, so that no other can go there. */
  boolean hasUsedOutput() {
    return output.get() == command.getOutput();
  }

  /** Whether a slow subscriber keeps Lettuce from reading on. */
  boolean waitsForSubscriber() {
    return hasUsedOutput() && !hasDemand();
  }

  /**
   * Parts the attempt from its caller. If it has not been sent yet, it still is until this time.
   *
   * @param wantsReply whether other commands wait for the reply, as those queued for EXEC do
   */
  void leaveBehind(long until, boolean wantsReply) {
    output.compareAndSet(null, wantsReply ? command.getOutput() : new Replies.Discarded<>());
    keptUntil = until;
    isLeftBehind = true;
    if (until != Long.MIN_VALUE && isKept.compareAndSet(false, true)) {
      session.kept.incrementAndGet();
    }
    if (isOver) {
      finish();
    }
  }

  /** Once the command is on the wire, Lettuce asks for the output only to decode into it. */
  @Override
  public CommandOutput<K, V, T> getOutput() {
    if (isEncoded && output.get() == null) {
      output.compareAndSet(null, command.getOutput());
    }
    CommandOutput<K, V, T> chosen = output.get();
    return chosen != null ? chosen : command.getOutput();
  }

  @Override
  public void encode(ByteBuf buffer) {
    command.encode(buffer);
    isEncodedAgain = isEncoded;
    isEncoded = true;
  }

  /** Lettuce drops a command that is done, if it has yet to send it. */
  @Override
  public boolean isDone() {
    if (!isOver && (isLeftBehind ? hasExpired() : command.isDone())) {
      cancel();
    }
    return isOver;
  }

  private boolean hasExpired() {
    return keptUntil != Environment.NEVER && session.environment.now() >= keptUntil;
  }

  @Override
  public boolean isCancelled() {
    return isLeftBehind ? isDone() : command.isCancelled();
  }

  @Override
  public void complete() {
    finish();
    session.answeredAt = session.environment.now();
    CommandOutput<K, V, T> reply = getOutput();
    if (reply.hasError()) {
      end.completeExceptionally(new ErrorReply(reply.getError()));
    } else {
      end.complete(this);
    }
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    // Nothing more may reach the caller's output, which another attempt may be about to use.
    output.compareAndSet(null, new Replies.Discarded<>());
    finish();
    return end.completeExceptionally(failure);
  }

  @Override
  public void cancel() {
    finish();
    end.cancel(false);
  }

  private void finish() {
    isOver = true;
    if (isKept.get() && isKept.compareAndSet(true, false)) {
      session.kept.decrementAndGet();
    }
  }

  /** Lettuce 5.1 adds this method, with which tracing ends its span. */
  @SuppressWarnings("unchecked") // The command's result is a T.
  public void onComplete(BiConsumer<? super T, Throwable> listener) {
    session.lettuce.onEnd(command, (result, thrown) -> listener.accept((T) result, thrown));
  }

  @Override
  public boolean hasDemand() {
    return isLeftBehind
        || !(command instanceof DemandAware.Sink)
        || ((DemandAware.Sink) command).hasDemand();
  }

  @Override
  public void setSource(DemandAware.Source source) {
    if (command instanceof DemandAware.Sink) {
      ((DemandAware.Sink) command).setSource(source);
    }
  }

  @Override
  public void removeSource() {
    if (command instanceof DemandAware.Sink) {
      ((DemandAware.Sink) command).removeSource();
    }
  }
}
