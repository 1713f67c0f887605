package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.weave.Site;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.MethodDescriptor;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What the application asked its channel for, and in which context. */
final class Rpc {
  final Site site;
  final MethodDescriptor<Object, Object> method;
  final CallOptions options;
  final Context context = Context.current();
  final Executor channelExecutor;
  private final Object channel;

  Rpc(
      Site site,
      Object channel,
      Executor channelExecutor,
      MethodDescriptor<Object, Object> method,
      CallOptions options) {
    this.site = site;
    this.channel = channel;
    this.channelExecutor = channelExecutor;
    this.method = method;
    this.options = options;
  }

  boolean isUnary() {
    return method.getType() == MethodDescriptor.MethodType.UNARY;
  }

  /** Makes the channel's own call, which is not guarded. */
  @SuppressWarnings("unchecked")
  ClientCall<Object, Object> newCall(CallOptions own) {
    Context previous = context.attach();
    try {
      return (ClientCall<Object, Object>)
          Objects.requireNonNull(site.invoke(channel, new Object[] {method, own}));
    } catch (Throwable e) {
      throw Causes.unchecked(e);
    } finally {
      context.detach(previous);
    }
  }

  /** Calls the listener where gRPC would: for a blocking stub, on the thread that waits. */
  void callBack(Runnable task) {
    (options.getExecutor() != null ? options.getExecutor() : channelExecutor)
        .execute(context.wrap(task));
  }

  /** Returns the caller's own deadline, from its options or its context. */
  @Nullable Deadline deadline() {
    Deadline own = options.getDeadline();
    Deadline inherited = context.getDeadline();
    return own == null ? inherited : inherited == null ? own : own.minimum(inherited);
  }

  boolean isOver() {
    Deadline deadline = deadline();
    return context.isCancelled() || (deadline != null && deadline.isExpired());
  }
}
