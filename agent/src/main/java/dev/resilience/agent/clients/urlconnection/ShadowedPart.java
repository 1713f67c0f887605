package dev.resilience.agent.clients.urlconnection;

import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The token of a connect or an output that only shadow rules match. They judge a call once, at its
 * response. A call that fails here has none, so they are told of that failure.
 */
final class ShadowedPart extends ResilienceCall {
  private final ResilienceCall watch;
  private final UrlRequest request;

  ShadowedPart(ResilienceCall watch, UrlRequest request) {
    this.watch = watch;
    this.request = request;
    skip = watch.skip;
    wantsResult = true;
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    request.progress.shadowed.endPart();
    Object answer = watch.exit(result, thrown, arguments);
    if (thrown != null) {
      request.call.tellShadows(thrown);
    }
    return answer == KEEP
            && result instanceof OutputStream
            && request.internals.isStreaming(request.connection)
        ? new StreamedOutput((OutputStream) result, request, null)
        : answer;
  }
}
