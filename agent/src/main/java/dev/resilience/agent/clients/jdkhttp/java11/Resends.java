package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallView;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One attempt as the client's exchange sees it, and how often the client may itself send its
 * request again. It poses as the body handler, the one thing of ours that the client's exchange
 * holds.
 */
final class Resends implements BodyHandler<Object> {
  private final BodyHandler<Object> handler;
  private final AtomicInteger left;
  private final AtomicInteger made;

  /** Whether the latest failure was a connect before any response, such as a redirect. */
  volatile boolean failedUnanswered;

  private final CallView call;
  private volatile @Nullable ClientExchange exchange;

  /** Whether the attempt was stopped before it had a connection. */
  volatile boolean stoppedUnsent;

  Resends(CallView call, BodyHandler<Object> handler, int allowed, AtomicInteger made) {
    this.call = call;
    this.handler = handler;
    this.left = new AtomicInteger(allowed);
    this.made = made;
  }

  void runsOn(ClientExchange given) {
    exchange = given;
    if (!ClientExchange.STOPS_WHEN_CANCELLED && call.stopsAt() != Environment.NEVER) {
      given.cancelAfter(this::deadline, call.guard());
    }
  }

  private long deadline() {
    return call.stopsAt();
  }

  void timedOut() {
    ClientExchange known = exchange;
    stoppedUnsent = known != null && known.cancelIfUnsent();
  }

  int ports() {
    ClientExchange known = exchange;
    return known == null ? 0 : known.ports();
  }

  /** Counts one, unless the call has no attempt to spare. */
  boolean allowOne() {
    if (left.getAndDecrement() <= 0) {
      return false;
    }
    made.incrementAndGet();
    return true;
  }

  @Override
  public BodySubscriber<Object> apply(ResponseInfo info) {
    ClientExchange known = exchange;
    if (known != null) {
      known.answered();
    }
    return handler.apply(info);
  }
}
