package dev.resilience.agent.clients.urlconnection;

import org.jspecify.annotations.Nullable;

/**
 * The token of a connect or an output that only shadow rules match. They judge a call once, at its
 * response. A call that fails here has none, so they are told of that failure.
 */
final class ShadowedPart extends ResilienceCall {
  private final ResilienceCall watch;
  private final UrlCall call;

  ShadowedPart(ResilienceCall watch, UrlCall call) {
    this.watch = watch;
    this.call = call;
    skip = watch.skip;
    wantsResult = true;
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    Object measured = call.endPart(result);
    Object answer = watch.exit(result, thrown, arguments);
    if (thrown != null) {
      call.tellShadows(thrown);
    }
    return answer == KEEP && measured != result ? measured : answer;
  }
}
