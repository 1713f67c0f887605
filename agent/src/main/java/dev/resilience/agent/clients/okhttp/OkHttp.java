package dev.resilience.agent.clients.okhttp;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** Selects the interceptor that follows redirects, and the one that writes to the connection. */
public final class OkHttp extends HttpLibrary {

  @Override
  protected Pointcut pointcut() {
    TypedAdapters typed =
        new TypedAdapters(
            "OkHttp", "okhttp3.OkHttpClient", "dev.resilience.agent.clients.okhttp.typed.Adapters");
    Adapter.Factory tooOld =
        site -> TypedAdapters.leaveAlone(site, "OkHttp", "it is older than 3.9");
    return new NamedMethods("OkHttp")
        .add(
            "okhttp3.internal.http.RetryAndFollowUpInterceptor",
            typed,
            "intercept",
            "recover",
            "followUpRequest")
        .add("okhttp3.internal.http.CallServerInterceptor", typed, "intercept")
        .add("okhttp3.internal.connection.RouteSelector", typed, "resetNextInetSocketAddress")
        .add("okhttp3.RealCall$AsyncCall", typed, "execute()")
        .add("okhttp3.internal.connection.RealCall$AsyncCall", typed, "run()")
        .add("okhttp3.RealCall", typed, "enqueue")
        .add("okhttp3.internal.connection.RealCall", typed, "enqueue")
        .add("okhttp3.internal.http.HttpEngine", tooOld, "sendRequest")
        .add("com.squareup.okhttp.OkHttpClient", tooOld, "newCall");
  }
}
