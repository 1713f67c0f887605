package dev.resilience.agent.clients.jdkhttp.java11;

import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.ResponseInfo;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * How often the client may itself send one attempt's request again. It poses as the body handler,
 * the one thing of ours that the client's exchange holds.
 */
final class Resends implements BodyHandler<Object> {
  private final BodyHandler<Object> handler;
  private final AtomicInteger left;
  private final AtomicInteger made;

  /** Whether the latest failure was a connect before any response, such as a redirect. */
  volatile boolean failedUnanswered;

  Resends(BodyHandler<Object> handler, int allowed, AtomicInteger made) {
    this.handler = handler;
    this.left = new AtomicInteger(allowed);
    this.made = made;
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
    return handler.apply(info);
  }
}
