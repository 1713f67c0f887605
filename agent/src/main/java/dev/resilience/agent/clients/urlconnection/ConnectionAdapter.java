package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.net.HttpURLConnection;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Hands {@code connect}, {@code getOutputStream} or {@code getInputStream} to the guards. */
final class ConnectionAdapter implements ReceiverAdapter {
  private static final String ANY = "java.net.URLConnection";
  private static final String HTTP = "java.net.HttpURLConnection";
  private static final String[] METHODS = {
    "getInputStream", "getResponseCode", "connect", "getOutputStream"
  };
  private static final ApiNames NAMES = new ApiNames(Arrays.asList(ANY, HTTP), METHODS);
  private static final ApiNames HTTPS_NAMES =
      new ApiNames(Arrays.asList(ANY, HTTP, "javax.net.ssl.HttpsURLConnection"), METHODS);
  private static final WeakIdentityMap<HttpURLConnection, Progress> CALLS = new WeakIdentityMap<>();

  private final Site site;
  private final Internals internals;

  /** This is null for {@code disconnect}. */
  private final @Nullable Part part;

  ConnectionAdapter(Site site, Internals internals) {
    this.site = site;
    this.internals = internals;
    part = partOf(site.name());
  }

  private static @Nullable Part partOf(String method) {
    switch (method) {
      case "connect":
        return Part.CONNECT;
      case "getOutputStream":
        return Part.OUTPUT;
      case "getInputStream":
        return Part.RESPONSE;
      default:
        return null;
    }
  }

  @Override
  public @Nullable ResilienceCall on(Object receiver) {
    HttpURLConnection connection = (HttpURLConnection) receiver;
    UrlRequest outer = TypedRequest.current(UrlRequest.class);
    if (CallStack.current().isInOwnCall() || (outer != null && outer.connection == connection)) {
      return null;
    }
    Progress progress = CALLS.get(connection);
    if (part == null) {
      if (progress != null) {
        progress.disconnects.incrementAndGet();
        progress.release();
        progress.shadowed.end();
      }
      return null;
    }
    if (progress != null && progress.mayOpenAgain && part != Part.RESPONSE) {
      internals.forgetOutcome(connection);
      progress.mayOpenAgain = false;
      progress.done = false;
    }
    if (part == Part.OUTPUT && !connection.getDoOutput()) {
      return null; // The connection refuses this with its own exception.
    }
    if (progress != null && part == Part.OUTPUT && progress.held != null) {
      return Skipped.returning(new HeldOutput(connection, internals, progress));
    }
    if (part == Part.RESPONSE && !connection.getDoInput()) {
      return null;
    }
    boolean awaitsFallbacks = progress != null && progress.awaitsFallbacks();
    if (!awaitsFallbacks
        && ((progress != null && progress.done) || internals.hasOutcome(connection))) {
      return null;
    }
    Progress own = progress != null ? progress : new Progress(site.rulebook.environment);
    UrlRequest request = new UrlRequest(site, internals, connection, own, part);
    if (awaitsFallbacks && part != Part.RESPONSE) {
      return Skipped.returning(request.call.withoutConnecting());
    }
    Route route = request.call.route(request.line.isSecure() ? HTTPS_NAMES : NAMES);
    if (progress == null && !route.isEmpty()) {
      if (isLoadingClasses()) {
        route = Route.NONE;
      } else {
        CALLS.putIfAbsent(connection, own);
        if (route.guard != null) {
          UnreadAnswers.makeRoom(route.guard);
        }
      }
    }
    return request.call.begin(route);
  }

  /** The JVM remembers a class that failed to load, and a fallback's body is no jar. */
  private static boolean isLoadingClasses() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String type = frame.getClassName();
      if (type.contains(".URLClassPath")
          || type.equals("java.net.URLClassLoader")
          || type.startsWith("sun.net.www.protocol.jar.")
          || frame.getMethodName().equals("loadClass")) {
        return true;
      }
    }
    return false;
  }
}
