package legacy.http;

import java.io.IOException;
import java.io.InputStream;
import org.apache.http.Header;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequestInterceptor;
import org.apache.http.HttpResponse;
import org.apache.http.HttpResponseInterceptor;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.client.CookieStore;
import org.apache.http.client.CredentialsProvider;
import org.apache.http.client.HttpClient;
import org.apache.http.client.methods.HttpEntityEnclosingRequestBase;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.client.methods.HttpPost;
import org.apache.http.client.methods.HttpPut;
import org.apache.http.client.methods.HttpRequestBase;
import org.apache.http.client.methods.HttpUriRequest;
import org.apache.http.conn.EofSensorInputStream;
import org.apache.http.entity.BufferedHttpEntity;
import org.apache.http.entity.ByteArrayEntity;
import org.apache.http.entity.EntityTemplate;
import org.apache.http.entity.InputStreamEntity;
import org.apache.http.impl.client.BasicCookieStore;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.client.DefaultHttpClient;
import org.apache.http.impl.client.DefaultServiceUnavailableRetryStrategy;
import org.apache.http.impl.client.HttpClientBuilder;
import org.apache.http.impl.client.HttpClients;
import org.apache.http.impl.conn.PoolingClientConnectionManager;
import org.apache.http.impl.cookie.BasicClientCookie;
import org.apache.http.protocol.BasicHttpContext;
import org.apache.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Apache HttpClient 4. */
@SuppressWarnings("deprecation")
public abstract class Apache4Driver extends Driver<HttpClient> {
  static final HttpRequestInterceptor LOGIN =
      (request, context) -> request.setHeader("X-User", user);

  private static final HttpResponseInterceptor BUFFER =
      (response, context) -> response.setEntity(new BufferedHttpEntity(response.getEntity()));

  /** From the builder of 4.3. */
  public static final class Built extends Apache4Driver {
    @Override
    HttpClient newClient(Ask ask) {
      HttpClientBuilder client =
          HttpClients.custom().setMaxConnTotal(ask.poolSize()).setMaxConnPerRoute(ask.poolSize());
      client.setServiceUnavailableRetryStrategy(new DefaultServiceUnavailableRetryStrategy(1, 1));
      if (ask.via == Ask.Via.INTERCEPTOR) {
        client.addInterceptorLast(LOGIN);
      }
      if (ask.buffers) {
        client.addInterceptorLast(BUFFER);
      }
      return client
          .setProxy(ask.proxyPort == 0 ? null : new HttpHost("127.0.0.1", ask.proxyPort))
          .build();
    }
  }

  /** The DefaultHttpClient that came before it. */
  public static final class Default extends Apache4Driver {
    @Override
    HttpClient newClient(Ask ask) {
      PoolingClientConnectionManager pool = new PoolingClientConnectionManager();
      pool.setMaxTotal(ask.poolSize());
      pool.setDefaultMaxPerRoute(ask.poolSize());
      DefaultHttpClient client = new DefaultHttpClient(pool);
      if (ask.via == Ask.Via.INTERCEPTOR) {
        client.addRequestInterceptor(LOGIN);
      }
      if (ask.buffers) {
        client.addResponseInterceptor(BUFFER);
      }
      if (ask.proxyPort != 0) {
        client
            .getParams()
            .setParameter("http.route.default-proxy", new HttpHost("127.0.0.1", ask.proxyPort));
      }
      return client;
    }
  }

  @Override
  final String send(HttpClient client, Ask ask) throws IOException {
    return answerOf(client.execute(request(ask), context(ask)), ask);
  }

  static HttpUriRequest request(Ask ask) {
    HttpRequestBase request = new HttpGet(ask.url);
    if (ask.body != null) {
      HttpEntityEnclosingRequestBase write =
          ask.method.equals("PUT") ? new HttpPut(ask.url) : new HttpPost(ask.url);
      write.setEntity(
          ask.streamed
              ? new InputStreamEntity(ask.stream(), -1)
              : new ByteArrayEntity(ask.bytes()));
      if (ask.wrapped) {
        InputStream once = ask.stream();
        write.setEntity(new EntityTemplate(out -> copy(once, out)));
      }
      request = write;
    }
    if (ask.ownProxyPort != 0) {
      request
          .getParams()
          .setParameter("http.route.default-proxy", new HttpHost("127.0.0.1", ask.ownProxyPort));
    }
    ask.headers.forEach(request::addHeader);
    cancelledBy(ask, ((HttpUriRequest) request)::abort);
    return request;
  }

  static String answerOf(HttpResponse response, Ask ask) throws IOException {
    Header fallback = response.getFirstHeader(FALLBACK);
    return answer(
        response.getStatusLine().getStatusCode(),
        fallback == null ? null : fallback.getValue(),
        ask.casts
            ? EofSensorInputStream.class.cast(response.getEntity().getContent())
            : response.getEntity() == null ? null : response.getEntity().getContent());
  }

  static @Nullable HttpContext context(Ask ask) {
    HttpContext context = new BasicHttpContext();
    if (ask.via == Ask.Via.COOKIE_STORE) {
      BasicClientCookie cookie = new BasicClientCookie("user", user);
      cookie.setDomain("127.0.0.1");
      cookie.setPath("/");
      CookieStore cookies = new BasicCookieStore();
      cookies.addCookie(cookie);
      context.setAttribute("http.cookie-store", cookies);
    } else if (ask.via == Ask.Via.CHALLENGE) {
      CredentialsProvider credentials = new BasicCredentialsProvider();
      credentials.setCredentials(AuthScope.ANY, new UsernamePasswordCredentials(user, "secret"));
      context.setAttribute("http.auth.credentials-provider", credentials);
    }
    return ask.user.isEmpty() ? null : context;
  }
}
