package dev.resilience.agent.clients.jdkhttp;

import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Site;

/** Selects the client's two public entries; its facade and other overloads lead to them. */
public final class JdkHttp {
  private JdkHttp() {}

  public static Pointcut pointcut() {
    Adapter.Factory adapter =
        site ->
            Class.forName("dev.resilience.agent.clients.jdkhttp.java11.JdkHttpAdapter")
                .asSubclass(Adapter.class)
                .getConstructor(Site.class)
                .newInstance(site);
    Adapter.Factory resends =
        site ->
            Class.forName("dev.resilience.agent.clients.jdkhttp.java11.ResendAdapter")
                .asSubclass(Adapter.class)
                .getConstructor()
                .newInstance();
    String requestAndHandler =
        "Ljava/net/http/HttpRequest;Ljava/net/http/HttpResponse$BodyHandler;";
    return new NamedMethods("http")
        .add(
            "jdk.internal.net.http.MultiExchange", resends, "retryOnFailure(Ljava/lang/Throwable;)")
        .add(
            "jdk.internal.net.http.HttpClientImpl",
            adapter,
            "send(" + requestAndHandler + ")",
            "sendAsync(" + requestAndHandler + "Ljava/net/http/HttpResponse$PushPromiseHandler;)");
  }
}
