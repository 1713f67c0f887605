package dev.resilience.agent.clients.apache.v3;

import dev.resilience.agent.protocols.http.HeaderMaps;
import dev.resilience.agent.protocols.http.HttpOperation;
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
import org.jspecify.annotations.Nullable;

/** The private state of a method object. */
final class Internals {
  final PrivateField<HttpHost> host = new PrivateField<>(HttpMethodBase.class, "httphost");
  final PrivateField<HeaderGroup> requestHeaders =
      new PrivateField<>(HttpMethodBase.class, "requestHeaders");
  final PrivateField<Boolean> requestSent = new PrivateField<>(HttpMethodBase.class, "requestSent");
  final PrivateField<InputStream> stream =
      new PrivateField<>(HttpMethodBase.class, "responseStream");
  final PrivateField<HttpConnection> connection =
      new PrivateField<>(HttpMethodBase.class, "responseConnection");
  final PrivateField<Map<?, ?>> credentials = new PrivateField<>(HttpState.class, "credMap");
  final PrivateField<Map<?, ?>> proxyCredentials = new PrivateField<>(HttpState.class, "proxyCred");

  private final PrivateField<StatusLine> status =
      new PrivateField<>(HttpMethodBase.class, "statusLine");
  private final PrivateField<HeaderGroup> headers =
      new PrivateField<>(HttpMethodBase.class, "responseHeaders");
  private final PrivateField<byte[]> body =
      new PrivateField<>(HttpMethodBase.class, "responseBody");
  private final PrivateField<Boolean> used = new PrivateField<>(HttpMethodBase.class, "used");

  Internals() throws ReflectiveOperationException {}

  /** Null if neither names a host. */
  @Nullable RequestLine lineOf(HttpMethodBase method, HostConfiguration configured) {
    HttpHost own = host.get(method);
    if (own != null) {
      return new RequestLine(
          method.getName(),
          own.getProtocol().getScheme(),
          own.getHostName(),
          own.getPort(),
          method.getPath());
    }
    return configured.getHost() == null
        ? null
        : new RequestLine(
            method.getName(),
            configured.getProtocol().getScheme(),
            configured.getHost(),
            configured.getPort(),
            method.getPath());
  }

  /** Frees the connection without reading the body to its end, as releasing alone would. */
  void dropResponse(HttpMethodBase method) {
    HttpConnection held = connection.get(method);
    if (held != null && stream.get(method) != null) {
      held.close();
      held.setLastResponseInputStream(null);
      held.releaseConnection();
    }
    connection.set(method, null);
    stream.set(method, null);
    body.set(method, null);
    status.set(method, null);
    headers.require(method).clear();
  }

  /** Leaves the method as if it had read this response. */
  void install(HttpMethodBase method, PlainResponse response) throws HttpException {
    dropResponse(method);
    status.set(method, new StatusLine("HTTP/1.1 " + response.status + " "));
    HeaderMaps.forEach(
        response.headers,
        (name, value) -> headers.require(method).addHeader(new Header(name, value)));
    body.set(method, response.body());
    used.set(method, true);
  }

  /** The same for another method's response. Closing its stream releases its connection. */
  void install(HttpMethodBase method, HttpMethodBase from) {
    dropResponse(method);
    status.set(method, from.getStatusLine());
    headers.require(method).setHeaders(from.getResponseHeaders());
    if (method.getResponseHeader(HttpOperation.FALLBACK_HEADER) == null) {
      headers.require(method).addHeader(new Header(HttpOperation.FALLBACK_HEADER, "alternate"));
    }
    stream.set(method, stream.get(from));
    body.set(method, body.get(from));
    used.set(method, true);
  }
}
