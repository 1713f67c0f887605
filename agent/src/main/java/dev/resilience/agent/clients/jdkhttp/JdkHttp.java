package dev.resilience.agent.clients.jdkhttp;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** Selects the client's two public entries; its facade and other overloads lead to them. */
public final class JdkHttp extends HttpLibrary {
  private static final String ADAPTERS = "dev.resilience.agent.clients.jdkhttp.java11.Adapters";

  @Override
  protected Pointcut pointcut() {
    Adapter.Factory adapters =
        site ->
            Class.forName(ADAPTERS)
                .asSubclass(Adapter.Factory.class)
                .getConstructor()
                .newInstance()
                .create(site);
    String requestAndHandler =
        "Ljava/net/http/HttpRequest;Ljava/net/http/HttpResponse$BodyHandler;";
    return new NamedMethods("http")
        .add(
            "jdk.internal.net.http.MultiExchange",
            adapters,
            "retryOnFailure(Ljava/lang/Throwable;)",
            "responseAsync")
        .add(
            "jdk.internal.net.http.HttpClientImpl",
            adapters,
            "send(" + requestAndHandler + ")",
            "sendAsync(" + requestAndHandler + "Ljava/net/http/HttpResponse$PushPromiseHandler;)");
  }
}
