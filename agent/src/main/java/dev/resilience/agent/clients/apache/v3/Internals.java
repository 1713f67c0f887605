package dev.resilience.agent.clients.apache.v3;

import dev.resilience.agent.protocols.http.PlainResponse;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.weave.PrivateField;
import java.io.InputStream;
import java.util.Map;
import org.apache.commons.httpclient.Header;
import org.apache.commons.httpclient.HeaderGroup;
import org.apache.commons.httpclient.HostConfiguration;
import org.apache.commons.httpclient.HttpConnection;
import org.apache.commons.httpclient.HttpException;
import org.apache.commons.httpclient.HttpHost;
import org.apache.commons.httpclient.HttpMethodBase;
import org.apache.commons.httpclient.HttpState;
import org.apache.commons.httpclient.StatusLine;
import org.apache.commons.httpclient.methods.GetMethod;
import org.jspecify.annotations.Nullable;

/** The private state of a method object. */
final class Internals {
  final PrivateField<HttpHost> host = field("httphost");
  final PrivateField<HeaderGroup> requestHeaders = field("requestHeaders");
  final PrivateField<Boolean> requestSent = field("requestSent");
  final PrivateField<InputStream> stream = field("responseStream");
  final PrivateField<HttpConnection> connection = field("responseConnection");
  final PrivateField<HeaderGroup> headers = field("responseHeaders");
  final PrivateField<Map<?, ?>> credentials = new PrivateField<>(HttpState.class, "credMap");
  final PrivateField<Map<?, ?>> proxyCredentials = new PrivateField<>(HttpState.class, "proxyCred");
  private final PrivateField<StatusLine> status = field("statusLine");
  private final PrivateField<byte[]> body = field("responseBody");
  private final PrivateField<Boolean> used = field("used");

  Internals() throws ReflectiveOperationException {}

  private static <T> PrivateField<T> field(String name) throws ReflectiveOperationException {
    return new PrivateField<>(HttpMethodBase.class, name);
  }

  /** Returns null if neither the method nor the configuration names a host. */
  @Nullable RequestLine lineOf(HttpMethodBase method, HostConfiguration configured) {
    HttpHost own = host.get(method);
    if (own == null && configured.getHost() == null) {
      return null;
    }
    HttpHost to =
        own != null
            ? own
            : new HttpHost(configured.getHost(), configured.getPort(), configured.getProtocol());
    return new RequestLine(
        method.getName(),
        to.getProtocol().getScheme(),
        to.getHostName(),
        to.getPort(),
        method.getPath(),
        method.getQueryString());
  }

  /** Gives the method's connection back to its pool, without reading the rest of the body. */
  void releaseConnection(HttpMethodBase method) {
    HttpConnection held = connection.get(method);
    if (held != null) {
      held.setLastResponseInputStream(null);
      held.releaseConnection();
      connection.set(method, null);
    }
  }

  /** Frees the connection, and forgets the response. */
  void dropResponse(HttpMethodBase method) {
    HttpConnection held = connection.get(method);
    if (held != null && stream.get(method) != null) {
      held.close();
      releaseConnection(method);
    }
    connection.set(method, null);
    stream.set(method, null);
    body.set(method, null);
    status.set(method, null);
    headers.require(method).clear();
  }

  /** Returns a method that holds this response. */
  HttpMethodBase holding(PlainResponse response) throws HttpException {
    HttpMethodBase method = new GetMethod();
    status.set(method, new StatusLine("HTTP/1.1 " + response.status + " "));
    response.headers().forEachValue((name, value) -> addHeader(method, name, value));
    body.set(method, response.body());
    return method;
  }

  void addHeader(HttpMethodBase method, String name, String value) {
    headers.require(method).addHeader(new Header(name, value));
  }

  /**
   * Leaves the method as if it had read another's response. Closing the stream releases its
   * connection.
   */
  void install(HttpMethodBase method, HttpMethodBase from) {
    dropResponse(method);
    status.set(method, from.getStatusLine());
    headers.require(method).setHeaders(from.getResponseHeaders());
    stream.set(method, stream.get(from));
    body.set(method, body.get(from));
    used.set(method, true);
  }
}
