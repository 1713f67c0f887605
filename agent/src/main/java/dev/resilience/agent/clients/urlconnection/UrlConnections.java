package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;

/** Selects the methods that touch the network. The header getters lead to getInputStream. */
public final class UrlConnections extends HttpLibrary {
  static final String CONNECTION = "sun.net.www.protocol.http.HttpURLConnection";
  static final String TRANSPORT = "sun.net.www.http.HttpClient";

  @Override
  protected Pointcut pointcut() {
    Adapter.Factory adapter =
        site -> {
          try {
            Internals internals = Internals.get();
            return site.className.equals(TRANSPORT)
                ? new TransportAdapter(site, internals)
                : new ConnectionAdapter(site, internals);
          } catch (ReflectiveOperationException unknown) {
            return TypedAdapters.leaveAlone(site, "HttpURLConnection", unknown.toString());
          }
        };
    return new NamedMethods("HttpURLConnection")
        .add(
            CONNECTION,
            adapter,
            "connect()",
            "getOutputStream()",
            "getInputStream()",
            "disconnect()")
        .add("sun.net.www.protocol.https.AbstractDelegateHttpsURLConnection", adapter, "connect()")
        .add(TRANSPORT, adapter, "parseHTTP", "openServer()");
  }
}
