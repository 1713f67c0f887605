package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.Route;
import io.grpc.Attributes;
import io.grpc.ClientCall;
import io.grpc.ForwardingClientCall;
import io.grpc.Metadata;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The call that the application holds. Its rule is known at the start, when its headers are. */
final class GuardedCall extends ForwardingClientCall<Object, Object> {
  private final Rpc rpc;
  private final List<ActiveRule> matching;
  private final String target;
  private volatile @Nullable ClientCall<Object, Object> chosen;

  GuardedCall(Rpc rpc, List<ActiveRule> matching, String target) {
    this.rpc = rpc;
    this.matching = matching;
    this.target = target;
  }

  /** A call that is used or cancelled before its start behaves as the channel's own does. */
  @Override
  protected ClientCall<Object, Object> delegate() {
    ClientCall<Object, Object> call = chosen;
    if (call == null) {
      call = rpc.newCall(rpc.options);
      chosen = call;
    }
    return call;
  }

  @Override
  public boolean isReady() {
    return chosen != null && super.isReady();
  }

  @Override
  public Attributes getAttributes() {
    return chosen == null ? Attributes.EMPTY : super.getAttributes();
  }

  @Override
  public void start(Listener<Object> listener, Metadata headers) {
    // A call that is over before it starts says nothing about its target.
    Route route =
        chosen != null || rpc.isOver()
            ? Route.NONE
            : Route.of(matching, target, name -> header(headers, name));
    if (route.guard != null && rpc.isUnary()) {
      chosen = new UnaryCall(rpc, route, listener, headers);
      return;
    }
    if (!route.isEmpty()) {
      chosen = new WatchedOperation(rpc, route).admit();
    }
    delegate().start(listener, headers);
  }

  private static @Nullable String header(Metadata headers, String name) {
    try {
      return headers.get(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER));
    } catch (IllegalArgumentException binaryOrNoName) {
      return null;
    }
  }

  @Override
  public String toString() {
    return "GuardedCall{" + rpc.method.getFullMethodName() + "}";
  }
}
