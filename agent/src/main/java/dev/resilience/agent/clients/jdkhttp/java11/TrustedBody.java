package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.spi.GuardView;
import java.net.http.HttpResponse.BodySubscriber;
import jdk.internal.net.http.ResponseSubscribers.TrustedSubscriber;

/**
 * A watched body that has the client's mark of trust where the subscriber behind it has that. The
 * class can be loaded only once {@link Subscribers} has exported the mark's package.
 */
final class TrustedBody<T> extends WatchedBody<T> implements TrustedSubscriber<T> {
  private TrustedBody(BodySubscriber<T> caller, GuardView guard, BodyWatch watch) {
    super(caller, guard, watch);
  }

  /** Calling the constructor would have the verifier load this class along with the calling one. */
  static <T> WatchedBody<T> wrapping(BodySubscriber<T> caller, GuardView guard, BodyWatch watch) {
    return new TrustedBody<>(caller, guard, watch);
  }

  @Override
  public boolean needsExecutor() {
    return TrustedSubscriber.needsExecutor(caller);
  }
}
