package legacy.http;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Objects;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.cookie.BasicCookieStore;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.cookie.BasicClientCookie;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequestInterceptor;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.io.EofSensorInputStream;
import org.apache.hc.core5.http.io.entity.BufferedHttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.io.entity.InputStreamEntity;
import org.jspecify.annotations.Nullable;

/** Apache HttpClient 5, classic. */
public final class Apache5Driver extends Driver<CloseableHttpClient> {
  static final HttpRequestInterceptor LOGIN =
      (request, entity, context) -> request.setHeader("X-User", user);

  @Override
  CloseableHttpClient newClient(Ask ask) {
    HttpClientBuilder client =
        HttpClients.custom()
            .setConnectionManager(
                PoolingHttpClientConnectionManagerBuilder.create()
                    .setMaxConnTotal(ask.poolSize())
                    .setMaxConnPerRoute(ask.poolSize())
                    .build());
    if (ask.via == Ask.Via.INTERCEPTOR) {
      client.addRequestInterceptorLast(LOGIN);
    }
    if (ask.buffers) {
      client.addResponseInterceptorLast(
          (response, entity, context) ->
              ((ClassicHttpResponse) response)
                  .setEntity(new BufferedHttpEntity((HttpEntity) entity)));
    }
    return client.setProxy(proxy(ask)).build();
  }

  @Override
  String send(CloseableHttpClient client, Ask ask) throws IOException {
    HttpUriRequestBase request = new HttpUriRequestBase(ask.method, URI.create(ask.url));
    if (ask.body != null) {
      request.setEntity(
          ask.streamed
              ? new InputStreamEntity(ask.stream(), null)
              : new ByteArrayEntity(ask.bytes(), null));
    }
    if (ask.wrapped) {
      InputStream once = ask.stream();
      request.setEntity(
          new EntityTemplate(-1, ContentType.TEXT_PLAIN, null, out -> copy(once, out)));
    }
    ask.headers.forEach(request::addHeader);
    cancelledBy(ask, request::cancel);
    return client.execute(
        request,
        context(ask),
        response ->
            answer(
                response.getCode(),
                fallback(response),
                ask.casts
                    ? EofSensorInputStream.class.cast(response.getEntity().getContent())
                    : response.getEntity().getContent()));
  }

  static @Nullable HttpHost proxy(Ask ask) {
    return ask.proxyPort == 0 ? null : new HttpHost("127.0.0.1", ask.proxyPort);
  }

  static @Nullable String fallback(HttpResponse response) {
    Objects.requireNonNull(response.getVersion(), "callers count on a protocol version");
    Header header = response.getFirstHeader(FALLBACK);
    return header == null ? null : header.getValue();
  }

  static @Nullable HttpClientContext context(Ask ask) {
    HttpClientContext context = HttpClientContext.create();
    if (ask.via == Ask.Via.COOKIE_STORE) {
      BasicClientCookie cookie = new BasicClientCookie("user", user);
      cookie.setDomain("127.0.0.1");
      cookie.setPath("/");
      context.setCookieStore(new BasicCookieStore());
      context.getCookieStore().addCookie(cookie);
    } else if (ask.via == Ask.Via.CHALLENGE) {
      BasicCredentialsProvider credentials = new BasicCredentialsProvider();
      credentials.setCredentials(
          new AuthScope(null, -1), new UsernamePasswordCredentials(user, "secret".toCharArray()));
      context.setCredentialsProvider(credentials);
    }
    if (ask.ownProxyPort != 0) {
      context.setRequestConfig(
          RequestConfig.custom().setProxy(new HttpHost("127.0.0.1", ask.ownProxyPort)).build());
    }
    return ask.user.isEmpty() && ask.ownProxyPort == 0 ? null : context;
  }
}
