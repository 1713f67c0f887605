package dev.resilience.agent.clients.apache;

import dev.resilience.agent.clients.HttpLibrary;
import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.protocols.http.BodyReads;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.NamedMethods;
import dev.resilience.agent.weave.Pointcut;
import java.util.Arrays;

/** Selects the method that all of a client's overloads lead to, and its layers that re-send. */
public final class Apache extends HttpLibrary {
  private static final String V3 = "org.apache.commons.httpclient.";
  private static final String V4 = "org.apache.http.impl.";
  private static final String V5 = "org.apache.hc.client5.http.impl.";
  private static final String OURS = "dev.resilience.agent.clients.apache.";

  @Override
  protected Pointcut pointcut() {
    TypedAdapters v3 =
        new TypedAdapters("Commons HttpClient", V3 + "HttpClient", OURS + "v3.Adapters");
    TypedAdapters v4 =
        new TypedAdapters(
            "Apache HttpClient 4", "org.apache.http.client.HttpClient", OURS + "v4.Adapters");
    TypedAdapters classic =
        new TypedAdapters(
            "Apache HttpClient 5", V5 + "classic.CloseableHttpClient", OURS + "v5.ClassicAdapters");
    TypedAdapters async =
        new TypedAdapters(
            "Apache HttpClient 5",
            V5 + "async.CloseableHttpAsyncClient",
            OURS + "v5.AsyncAdapters");
    TypedAdapters async4 =
        new TypedAdapters(
            "Apache HttpAsyncClient",
            "org.apache.http.nio.client.HttpAsyncClient",
            OURS + "v4.AsyncAdapters");
    String execute4 =
        "execute(Lorg/apache/http/nio/protocol/HttpAsyncRequestProducer;Lorg/apache/http/nio/protocol/HttpAsyncResponseConsumer;Lorg/apache/http/protocol/HttpContext;Lorg/apache/http/concurrent/FutureCallback;)";
    Adapter.Factory reads = site -> new BodyReads();
    Adapter.Factory connecting = site -> new ConnectAdapter();
    NamedMethods methods = new NamedMethods("Apache HttpClient").relocatedToo();
    for (String streams : Arrays.asList(V4 + "io.", "org.apache.hc.core5.http.impl.io.")) {
      for (String framing : Arrays.asList("ContentLength", "Chunked", "Identity")) {
        methods.add(streams + framing + "InputStream", reads, "read([BII)");
      }
    }
    return methods
        .add(V3 + "AutoCloseInputStream", reads, "read([B)", "read([BII)")
        .add(
            V3 + "HttpClient",
            v3,
            "executeMethod(Lorg/apache/commons/httpclient/HostConfiguration;Lorg/apache/commons/httpclient/HttpMethod;Lorg/apache/commons/httpclient/HttpState;)")
        .add(V3 + "HttpMethodDirector", v3, "executeWithRetry")
        .add(V3 + "HttpConnection", connecting, "open")
        .add(V4 + "conn.DefaultClientConnectionOperator", connecting, "openConnection")
        .add(V4 + "conn.DefaultHttpClientConnectionOperator", connecting, "connect")
        .add(V5 + "io.DefaultHttpClientConnectionOperator", connecting, "connect")
        .add(V5 + "nio.MultihomeIOSessionRequester", connecting, "connect")
        .add(
            V4 + "client.AbstractHttpClient",
            v4,
            "doExecute",
            // Up to version 4.2 there is no doExecute, and all overloads lead to this one.
            "execute(Lorg/apache/http/HttpHost;Lorg/apache/http/HttpRequest;Lorg/apache/http/protocol/HttpContext;)")
        .add(V4 + "client.InternalHttpClient", v4, "doExecute")
        .add(V4 + "client.MinimalHttpClient", v4, "doExecute")
        .add(V4 + "client.DefaultRequestDirector", v4, "execute")
        .add(V4 + "execchain.RetryExec", v4, "execute")
        .add(V4 + "execchain.ServiceUnavailableRetryExec", v4, "execute")
        .add(V4 + "nio.client.InternalHttpAsyncClient", async4, execute4)
        .add(V4 + "nio.client.MinimalHttpAsyncClient", async4, execute4)
        .add(V4 + "nio.client.DefaultClientExchangeHandlerImpl", async4, "start")
        .add(V4 + "nio.client.MinimalClientExchangeHandlerImpl", async4, "start")
        .add(V5 + "classic.InternalHttpClient", classic, "doExecute")
        .add(V5 + "classic.MinimalHttpClient", classic, "doExecute")
        .add(V5 + "classic.HttpRequestRetryExec", classic, "execute")
        .add(V5 + "io.PoolingHttpClientConnectionManager", classic, "lease")
        .add(V5 + "async.InternalAbstractHttpAsyncClient", async, "doExecute")
        .add(V5 + "async.AbstractMinimalHttpAsyncClientBase", async, "doExecute")
        .add(V5 + "async.AsyncConnectExec", async, "execute")
        .add(V5 + "async.InternalHttpAsyncExecRuntime", async, "connectEndpoint")
        .add(V5 + "async.HttpAsyncMainClientExec", async, "execute")
        .add(V5 + "async.H2AsyncMainClientExec", async, "execute")
        .add(V5 + "async.AsyncHttpRequestRetryExec", async, "execute");
  }
}
