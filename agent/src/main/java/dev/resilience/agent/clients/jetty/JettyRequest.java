package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.clients.frameworks.RepeatableBodies;
import dev.resilience.agent.protocols.http.Alternate;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.protocols.http.OutgoingBody;
import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.PushedResponse;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResponseHead;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One request in Jetty's types. */
final class JettyRequest extends TypedRequest<Reply> {
  final Api api;
  final Object request;
  final RequestBody content;
  final JettyCall call;

  private final boolean isRepeatableStream;

  /** The headers from before the client added its own. */
  private volatile @Nullable HeaderMap asked;

  private volatile boolean hadOwnListeners;

  /** The view of the call is null unless a rule acts on the request. */
  volatile @Nullable CallView view;

  JettyRequest(Site site, Api api, Object request) {
    super(site, lineOf(request), Api.field(request, "client"));
    this.api = api;
    this.request = request;
    isRepeatableStream = api.is12 && RepeatableBodies.isSendingOne();
    content = new RequestBody(api, request);
    call = new JettyCall(this);
  }

  private static RequestLine lineOf(Object request) {
    return new RequestLine(
        (String) Api.get(request, "getMethod"),
        (String) Api.get(request, "getScheme"),
        (String) Api.get(request, "getHost"),
        (Integer) Api.get(request, "getPort"),
        (String) Api.call(request, "getPath"),
        (String) Api.call(request, "getQuery"));
  }

  /** Notes what the application has set, before the agent and the client add to it. */
  void noteAsAsked() {
    asked = Api.headers(request);
    hadOwnListeners = Settings.hasListeners(request);
  }

  @Override
  protected HeaderMap headers() {
    HeaderMap known = asked;
    return (known != null ? HeaderMap.copyOf(known) : Api.headers(request))
        .orImplied("Content-Type", content.type());
  }

  @Override
  protected HeaderMap headersAsSent() {
    return content.length() == 0
        ? headers()
        : headers()
            .orImplied(
                "Content-Type", (String) Fields.get(identity, "getDefaultRequestContentType"));
  }

  @Override
  protected OutgoingBody body() {
    return new OutgoingBody(content.length(), content::startsOver, content::writeTo);
  }

  @Override
  protected boolean neverLeft(Throwable thrown) {
    return call.neverLeft();
  }

  @Override
  protected boolean isCancelled() {
    return call.abortCause != null;
  }

  @Override
  protected @Nullable Throwable ownTimeout(Throwable thrown) {
    return call.abortCause instanceof TimeoutException ? call.abortCause : null;
  }

  @Override
  protected boolean mayAddCredentials() {
    return hadOwnListeners || Settings.mayAddCredentials(identity, request);
  }

  @Override
  protected @Nullable Object networkRoute() {
    return Settings.route(identity, request, line);
  }

  @Override
  protected boolean hasOwnTransport() {
    return Settings.haveOwnTransport(identity, request, line);
  }

  @Override
  protected boolean reachesHostsWithUnderscores() {
    return false;
  }

  @Override
  protected @Nullable Object @Nullable [] prepare(CallView guarded) {
    CallView snapshot = guarded.snapshot();
    if (view == null && isRepeatableStream && snapshot.mayReplaceFailure()) {
      content.startCopy();
    }
    view = snapshot;
    return null;
  }

  @Override
  protected ResponseHead head(Reply reply) {
    Object response = reply.response;
    return new ResponseHead((Integer) Api.get(response, "getStatus"), () -> Api.headers(response));
  }

  @Override
  protected Reply withHeader(Reply reply, String name, String value) {
    api.addHeader(reply.response, name, value);
    return reply;
  }

  @Override
  protected CompletableFuture<Reply> respond(PlainResponse plain) {
    Object response = api.newResponse(request);
    Api.call(response, "version", Api.get(request, "getVersion"));
    Api.call(response, "status", plain.status);
    Api.call(response, "reason", "");
    plain.headers().forEachValue((name, value) -> api.addHeader(response, name, value));
    return CompletableFuture.completedFuture(new Reply(response, plain.body(), null));
  }

  @Override
  protected @Nullable CompletableFuture<Reply> sendTo(Alternate to) {
    if (!to.forwardCredentials && Settings.mayAddCredentials(identity, null)) {
      return null;
    }
    Object elsewhere = Api.get(identity, "newRequest", to.uri);
    Api.call(elsewhere, "method", line.method);
    Api.call(elsewhere, "followRedirects", Api.get(request, "isFollowRedirects"));
    Api.call(elsewhere, "timeout", Api.get(request, "getTimeout"), TimeUnit.MILLISECONDS);
    Object headers = Api.field(elsewhere, "headers");
    Api.call(headers, "clear");
    to.headers
        .withoutFraming()
        .forEachValue((name, value) -> Api.call(headers, "add", name, value));
    content.giveTo(elsewhere);
    Attempt alternate = new Attempt(call, elsewhere, PushedResponse.ofAlternate(this, to));
    onCancel(alternate.outcome, () -> Api.call(elsewhere, "abort", alternate.stop));
    Api.call(elsewhere, "send", alternate.listener());
    return alternate.outcome;
  }

  @Override
  protected void discard(Reply reply) {
    if (reply.attempt != null) {
      reply.attempt.abort(reply.attempt.stop);
    }
  }

  @Override
  protected @Nullable CompletableFuture<?> deliver(CallView guarded, Reply reply) {
    return null; // The listeners get it once the call has ended.
  }
}
