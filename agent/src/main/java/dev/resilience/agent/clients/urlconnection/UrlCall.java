package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.clients.frameworks.RepeatableBodies;
import dev.resilience.agent.protocols.http.DeclaredLength;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.StreamedCopy;
import dev.resilience.agent.protocols.http.Tokens;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.MultiPart;
import dev.resilience.agent.spi.PausedCall;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.rules.Rule;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One part of a call that the application spreads over several methods. It hands the part to the
 * guards, and leaves the connection ready for the next.
 */
final class UrlCall extends HttpCall<Object> implements MultiPart {
  private final UrlRequest request;
  private final Internals internals;
  private final HttpURLConnection connection;
  private final Progress progress;
  private final Part part;
  private List<GuardView> shadows = Collections.emptyList();

  UrlCall(UrlRequest request) {
    super(request);
    this.request = request;
    internals = request.internals;
    connection = request.connection;
    progress = request.progress;
    part = request.part;
  }

  /** Returns the woven method's token. */
  @Nullable ResilienceCall begin(Route route) {
    if (part == Part.RESPONSE) {
      progress.shadowed.end();
      ResilienceCall token = enter(route, connection, null);
      progress.done = true;
      if (token == null || !Calls.get().isEnforcing(token)) {
        progress.release();
        request.body.refuseIfHeld();
      }
      return token;
    }
    shadows = route.shadows;
    progress.shadowed.beginPart(shadows);
    ResilienceCall token = enter(new Route(route.guard, Collections.emptyList()), connection, null);
    return token == null || shadows.isEmpty() || Calls.get().isEnforcing(token)
        ? token
        : new ShadowedPart(token, request);
  }

  /** Reports a failure to the shadow rules, which would otherwise wait for a response. */
  void tellShadows(Throwable thrown) {
    progress.shadowed.end();
    if (!shadows.isEmpty() && !request.sends.areOver()) {
      request.site.rulebook.environment.contained(() -> failInShadows(thrown)).run();
    }
  }

  private void failInShadows(Throwable thrown) {
    try {
      Tokens.exit(Calls.get().blocking(new Route(null, shadows), this, connection, null), thrown);
    } catch (IOException outerTimeout) {
      // The caller has its own failure.
    }
  }

  /** Returns what a connect or an output gives the application when nothing is to be sent. */
  @Nullable OutputStream withoutConnecting() {
    if (part != Part.OUTPUT) {
      return null;
    }
    internals.method.set(connection, request.line.method);
    return new HeldOutput(connection, internals, progress);
  }

  /** Is the last step of a part. A future replaces its outcome, and null keeps it. */
  @SuppressWarnings("ReferenceEquality")
  @Nullable CompletableFuture<?> finish(
      CallView call, @Nullable Object result, @Nullable Throwable thrown) {
    if (continuesLater()) {
      progress.shadowed.endPart();
      if (thrown != null && !call.wasRejected()) {
        tellShadows(thrown);
      }
    }
    if (progress.awaitsFallbacks()) {
      progress.failedUnsent = thrown != null && request.neverLeft(thrown);
      internals.forgetOutcome(connection);
      return CompletableFuture.completedFuture(withoutConnecting());
    }
    StreamedCopy copy = progress.copy;
    if (part == Part.RESPONSE && copy != null) {
      copy.release();
    }
    if (result instanceof FallbackResponse) {
      return install(call, (FallbackResponse) result);
    }
    if (part == Part.RESPONSE && request.head(result, thrown) != null) {
      return watchedResponse(call);
    }
    if (thrown != null) {
      remember(thrown, call.isReplaced() || thrown != call.thrown());
      return null;
    }
    return result instanceof OutputStream && internals.isStreaming(connection)
        ? CompletableFuture.completedFuture(guardedOutput(call, (OutputStream) result))
        : null;
  }

  private @Nullable CompletableFuture<?> install(CallView call, FallbackResponse response) {
    progress.done = true;
    response.install(internals, connection);
    if (postponesFallbacks()) {
      progress.held = new ByteArrayOutputStream(); // The application has yet to write its body.
    }
    return continuesLater()
        ? CompletableFuture.completedFuture(withoutConnecting())
        : watchedResponse(call);
  }

  private OutputStream guardedOutput(CallView call, OutputStream own) {
    UrlRequest writing = new UrlRequest(request.site, internals, connection, progress, Part.WRITE);
    if (RepeatableBodies.isSendingOne() && call.snapshot().mayReplaceFailure()) {
      progress.copy = new StreamedCopy(internals.fixedLength(connection));
      progress.askedHeaders = request.headers;
    }
    return new StreamedOutput(own, writing, call.guard());
  }

  /** The getters hide errors and ask again, which must neither send nor count a second time. */
  private void remember(Throwable thrown, boolean isOurs) {
    if (isOurs) {
      internals.forgetOutcome(connection);
    }
    if (thrown instanceof Exception && (isOurs || request.head(null, thrown) == null)) {
      internals.failure.set(connection, (Exception) thrown);
    }
    progress.done = true;
    boolean isUnsent = thrown instanceof Rejected || request.neverLeft(thrown);
    progress.mayOpenAgain = !request.body.wasStreamed && continuesLater() && isUnsent;
  }

  private @Nullable CompletableFuture<?> watchedResponse(CallView call) {
    InputStream body = internals.inputStream.get(connection);
    if (body == null) {
      return null;
    }
    ResponseHead head = request.head(connection);
    long length =
        head.status == HttpURLConnection.HTTP_NO_CONTENT ? 0 : DeclaredLength.in(head.headers());
    UnaryOperator<InputStream> watch = request.bodies.watcherOf(call, head, length, false);
    if (watch == null && !(call.result() instanceof FallbackResponse)) {
      return null;
    }
    InputStream watched = watch == null ? body : watch.apply(body);
    internals.inputStream.set(connection, watched);
    Exception failure = internals.failure.get(connection);
    return failure != null
        ? TypedRequest.failed(failure)
        : CompletableFuture.completedFuture(watched);
  }

  @Override
  public Admission admission() {
    return request.body.wasStreamed ? Admission.UNDER_WAY : Admission.ORDINARY;
  }

  @Override
  public boolean continuesLater() {
    return part != Part.RESPONSE;
  }

  @Override
  public void pause(PausedCall paused) {
    if (part != Part.WRITE || !paused.hasFailed()) {
      progress.keep(paused);
    }
  }

  @Override
  public @Nullable PausedCall resume() {
    return progress.take();
  }

  /** Until its body is written, a request is not whole, and may yet turn from a GET to a POST. */
  @Override
  public boolean postponesFallbacks() {
    return continuesLater() && connection.getDoOutput();
  }

  /**
   * Writing more or less than was announced is the application's mistake, and an answer from a
   * {@code ResponseCache} is not the server's.
   */
  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    boolean isMisuse =
        part == Part.WRITE
            && thrown != null
            && !(thrown instanceof TimedOut)
            && !String.valueOf(thrown.getMessage()).startsWith("Error writing");
    return isMisuse || wasAnsweredByClient(result, thrown)
        ? Verdict.IGNORED
        : super.judge(rule, result, thrown);
  }

  @Override
  public boolean wasAnsweredByClient(@Nullable Object result, @Nullable Throwable thrown) {
    return thrown == null && internals.cachedStream.get(connection) != null;
  }
}
