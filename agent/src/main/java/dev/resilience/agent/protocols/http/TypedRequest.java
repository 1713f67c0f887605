package dev.resilience.agent.protocols.http;

import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One request in the types of its client. A client's folder says here how to read those types and
 * how to build them. {@link HttpCall} decides what they mean.
 *
 * @param <R> the client's response
 */
public abstract class TypedRequest<R> {
  public final Site site;
  public final RequestLine line;

  /** Takes the client's reports of what it does on the wire. */
  public final Sends sends = new Sends(this);

  /** Keeps and watches the bodies of the responses. */
  public final IncomingBodies<R> bodies = new IncomingBodies<>(this);

  /** Whether the caller's own code has had a part of a response, and so cannot be given another. */
  public volatile boolean answerHasBegun;

  /** The name of the thread that asked for the request, if another thread sends it. */
  @Nullable String caller;

  /**
   * Whether that thread was in a static initializer. No guard acts then, since a failure would
   * break the class.
   */
  boolean isForStaticInitializer;

  /** Takes the reports of the request body's progress. */
  public final Upload upload;

  /** Stands for the caller's identity with its host. It is usually the client object. */
  protected final Object identity;

  protected TypedRequest(Site site, RequestLine line, Object identity) {
    this(site, line, identity, new Upload(site.rulebook.environment));
  }

  protected TypedRequest(Site site, RequestLine line, Object identity, Upload upload) {
    this.site = site;
    this.line = line;
    this.identity = identity;
    this.upload = upload;
  }

  /** Returns the headers that the application has set, in a map that the caller may change. */
  protected abstract HeaderMap headers();

  /** Also has the headers that the client is sure to add and the server needs. */
  protected HeaderMap headersAsSent() {
    return headers();
  }

  protected abstract OutgoingBody body();

  /** Whether the client reads nothing of a body until it has a connection to write to. */
  protected boolean leavesUnsentBodyWhole() {
    return false;
  }

  /** Whether the client may add credentials or cookies that {@link #headers} does not show. */
  protected abstract boolean mayAddCredentials();

  /**
   * Returns all else that decides who the server takes the caller for: the proxy, the local address
   * and the like. The value is equal for equal routes, and refers to no class of the application.
   * It is null if code of the application's chooses the route for each request.
   */
  protected abstract @Nullable Object networkRoute();

  /** Whether the client has a proxy, TLS keys or trust, or default headers of its own. */
  protected boolean hasOwnTransport() {
    return ClientSettings.areOwn(line, identity);
  }

  /** Whether a client that reports its addresses goes on to the next when a connect fails. */
  protected boolean triesEachAddress() {
    return true;
  }

  /** Whether the client is sure to answer from its own cache, so that no guard applies. */
  protected boolean staysInClient() {
    return false;
  }

  /**
   * Returns the exception that the caller will get if the client's own timeout for the whole call
   * has cancelled the attempt, and otherwise null.
   */
  protected @Nullable Throwable ownTimeout(Throwable thrown) {
    return null;
  }

  /** Whether the application, or the client's own timeout, has cancelled the request for good. */
  protected boolean isCancelled() {
    return false;
  }

  /** Whether the failure proves that nothing was sent, also by a redirect or a client's re-send. */
  protected boolean neverLeft(Throwable thrown) {
    return sends.neverLeft(thrown);
  }

  /** Whether the failure is the application's mistake, and so says nothing about the server. */
  protected boolean isCallersFault(Throwable thrown) {
    return false;
  }

  /** Returns the exception in which the client reports an I/O error to its caller. */
  protected Throwable wrap(IOException failure) {
    return failure;
  }

  /** Undoes {@link #wrap}, so that the log names the error itself. */
  protected @Nullable Throwable unwrap(@Nullable Throwable thrown) {
    return thrown;
  }

  /** Readies an attempt. Returns new arguments for the woven method, or null to keep them. */
  protected @Nullable Object @Nullable [] prepare(CallView call) {
    return null;
  }

  protected abstract ResponseHead head(R response);

  /** Returns the head of the response that an attempt got, or null if none came. */
  protected @Nullable ResponseHead head(@Nullable R response, @Nullable Throwable thrown) {
    return response == null ? null : head(response);
  }

  /** Adds a header to a response, or to a copy if the client's responses cannot change. */
  protected abstract R withHeader(R response, String name, String value);

  /** Builds the client's response for a fallback or a drill. */
  protected abstract CompletableFuture<? extends R> respond(PlainResponse plain) throws Throwable;

  /**
   * Sends the request elsewhere through the same client, so that it passes that host's own guard.
   * Returns null if the client would add credentials although they are not to be forwarded.
   */
  protected abstract @Nullable CompletableFuture<? extends R> sendTo(Alternate to) throws Throwable;

  /**
   * Some clients take a host from {@link java.net.URI}, which has none if the name has an
   * underscore.
   */
  protected boolean reachesHostsWithUnderscores() {
    return true;
  }

  /** Frees the connection of a failed response that the caller may yet get. */
  protected void keep(R response) {}

  /** Frees the connection of a response that the caller will never get. */
  protected abstract void discard(R response);

  /**
   * Is the last step before the caller gets a response. A future replaces it, and null keeps it.
   */
  protected abstract @Nullable CompletableFuture<?> deliver(CallView call, R response);

  /**
   * Does the same for any other outcome. The caller gets the given failure if this returns null.
   */
  @SuppressWarnings("ReferenceEquality")
  protected @Nullable CompletableFuture<?> deliverWithoutResponse(
      CallView call, @Nullable Throwable thrown) {
    // A drill or an alternate may have left a bare I/O error.
    Throwable wrapped = thrown instanceof IOException ? wrap((IOException) thrown) : null;
    return wrapped == null || wrapped == thrown ? null : failed(wrapped);
  }

  /** Returns the innermost request that the current thread is sending, if it is of this type. */
  public static <T> @Nullable T current(Class<T> type) {
    CallStack stack = CallStack.current();
    HttpCall<?> call = stack.isInOwnCall() ? null : stack.enclosing(HttpCall.class);
    return call != null && type.isInstance(call.request) ? type.cast(call.request) : null;
  }

  protected final boolean hasFailed(Rule rule, ResponseHead head) {
    return judge(rule, head) == Verdict.FAILURE;
  }

  /** Whether the request asks for a stored answer or none. A cache that has none answers 504. */
  protected final boolean asksOnlyCache() {
    return String.valueOf(headers().get("Cache-Control"))
        .toLowerCase(Locale.ROOT)
        .contains("only-if-cached");
  }

  final Verdict judge(Rule rule, ResponseHead head) {
    if (head.isClientsOwn || (head.status == 504 && asksOnlyCache())) {
      return Verdict.IGNORED;
    }
    return Statuses.judge(rule, head.status, () -> Statuses.isSoapFault(headers(), head.headers()));
  }

  /** Marks the response of an alternate, unless one of that host's own fallbacks has marked it. */
  protected final R markedAsAlternate(R response) {
    return head(response).headers().containsKey(PlainResponse.FALLBACK_HEADER)
        ? response
        : withHeader(response, PlainResponse.FALLBACK_HEADER, "alternate");
  }

  /** Whether the request asks for the connection itself, as a WebSocket's handshake does. */
  final boolean isUpgrade() {
    HeaderMap headers = headers();
    return line.method.equals("CONNECT")
        || headers.containsKey("Upgrade")
        || headers.containsKey("Sec-WebSocket-Key");
  }

  /** Says whether the request may be sent again, given the worst that has become of it so far. */
  final Repeatable repeatableAfter(SendState worst) {
    boolean neverLeft = worst == SendState.NEVER_LEFT;
    boolean hasWholeBody = (neverLeft && leavesUnsentBodyWhole()) || body().isReplayable();
    if (answerHasBegun || !hasWholeBody || isCancelled()) {
      return Repeatable.NEVER;
    }
    return Repeatable.safeIf(
        neverLeft
            || toleratesLateArrival(false)
            || (worst == SendState.FINISHED && Repeats.isIdempotent(line.method)));
  }

  /** Whether the request may be sent again while an earlier copy is still running. */
  final boolean toleratesLateArrival(boolean declared) {
    return Repeats.toleratesLateArrival(line.method, headers()::first, declared);
  }

  public static <T> CompletableFuture<T> failed(Throwable failure) {
    CompletableFuture<T> future = new CompletableFuture<>();
    future.completeExceptionally(failure);
    return future;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  public static void onCancel(CompletableFuture<?> future, Runnable action) {
    future.whenComplete(
        (result, thrown) -> {
          if (thrown instanceof CancellationException) {
            action.run();
          }
        });
  }
}
