package dev.resilience.agent.clients.okhttp;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.protocols.http.BodyReads;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** Selects the interceptor that follows redirects, and the one that writes to the connection. */
public final class OkHttp extends HttpLibrary {
  private static final String INTERNAL = "okhttp3.internal.";
  private static final String ADAPTERS = "dev.resilience.agent.clients.okhttp.typed.Adapters";

  @Override
  protected Pointcut pointcut() {
    TypedAdapters typed = new TypedAdapters("OkHttp", "okhttp3.OkHttpClient", ADAPTERS);
    Adapter.Factory tooOld =
        site -> TypedAdapters.leaveAlone(site, "OkHttp", "it is older than 3.9");
    Adapter.Factory reads = site -> new BodyReads();
    String followUps = INTERNAL + "http.RetryAndFollowUpInterceptor";
    return new NamedMethods("OkHttp")
        .add(followUps, typed, "intercept", "recover", "followUpRequest")
        .add(INTERNAL + "http.CallServerInterceptor", typed, "intercept")
        .add("okhttp3.RealCall$AsyncCall", typed, "execute()")
        .add(INTERNAL + "connection.RealCall$AsyncCall", typed, "run()")
        .add("okhttp3.RealCall", typed, "enqueue")
        .add(INTERNAL + "connection.RealCall", typed, "enqueue")
        .add(INTERNAL + "http1.Http1Codec$AbstractSource", reads, "read")
        .add(INTERNAL + "http1.Http1ExchangeCodec$AbstractSource", reads, "read")
        .add(INTERNAL + "http2.Http2Stream$FramingSource", reads, "read")
        .add(INTERNAL + "http.HttpEngine", tooOld, "sendRequest")
        .add("com.squareup.okhttp.OkHttpClient", tooOld, "newCall");
  }
}
