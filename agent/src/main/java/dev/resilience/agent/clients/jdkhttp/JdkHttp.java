package dev.resilience.agent.clients.jdkhttp;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Site;

/** Selects the client's two public entries; its facade and other overloads lead to them. */
public final class JdkHttp extends HttpLibrary {
  private static final String EXCHANGE = "jdk.internal.net.http.MultiExchange";
  private static final String JAVA11 = "dev.resilience.agent.clients.jdkhttp.java11.";

  @Override
  protected Pointcut pointcut() {
    Adapter.Factory adapter =
        site ->
            Class.forName(JAVA11 + "JdkHttpAdapter")
                .asSubclass(Adapter.class)
                .getConstructor(Site.class)
                .newInstance(site);
    String requestAndHandler =
        "Ljava/net/http/HttpRequest;Ljava/net/http/HttpResponse$BodyHandler;";
    return new NamedMethods("http")
        .add(EXCHANGE, site -> load("ResendAdapter"), "retryOnFailure(Ljava/lang/Throwable;)")
        .add(EXCHANGE, site -> load("ExchangeAdapter"), "responseAsync")
        .add(
            "jdk.internal.net.http.HttpClientImpl",
            adapter,
            "send(" + requestAndHandler + ")",
            "sendAsync(" + requestAndHandler + "Ljava/net/http/HttpResponse$PushPromiseHandler;)");
  }

  private static Adapter load(String name) throws ReflectiveOperationException {
    return Class.forName(JAVA11 + name).asSubclass(Adapter.class).getConstructor().newInstance();
  }
}
