package dev.resilience.agent.clients.urlconnection;

import org.jspecify.annotations.Nullable;

/**
 * Shadow rules judge a call once, at its response. A call that fails to open has none, so they are
 * told of that failure.
 */
final class ShadowedOpening extends ResilienceCall {
  private final ResilienceCall watch;
  private final UrlRequest request;

  ShadowedOpening(ResilienceCall watch, UrlRequest request) {
    this.watch = watch;
    this.request = request;
    skip = watch.skip;
    wantsResult = true;
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    Object measured = request.endPart(result);
    Object answer = watch.exit(result, thrown, arguments);
    if (thrown != null) {
      request.tellShadows(thrown);
    }
    return answer == KEEP && measured != result ? measured : answer;
  }
}
