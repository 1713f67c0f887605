package legacy.http;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.CookieManager;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** The JDK's HttpClient, through {@code send}. */
public class JdkDriver extends Driver<HttpClient> {
  /** Through {@code sendAsync}. */
  public static final class Async extends JdkDriver {
    @Override
    HttpResponse<InputStream> exchange(HttpClient client, HttpRequest request, Ask ask)
        throws Exception {
      CompletableFuture<Future<HttpResponse<InputStream>>> begun = new CompletableFuture<>();
      cancelledBy(ask, () -> begun.join().cancel(true));
      CompletableFuture<HttpResponse<InputStream>> response =
          client.sendAsync(request, handler(ask));
      begun.complete(
          ask.patienceMillis == 0
              ? response
              : response.orTimeout(ask.patienceMillis, TimeUnit.MILLISECONDS));
      return begun.join().get();
    }
  }

  HttpResponse<InputStream> exchange(HttpClient client, HttpRequest request, Ask ask)
      throws Exception {
    cancelledBy(ask, Thread.currentThread()::interrupt);
    return client.send(request, handler(ask));
  }

  /** With a subscriber that collects the body, the call returns only at its end. */
  static HttpResponse.BodyHandler<InputStream> handler(Ask ask) {
    return ask.buffers || ask.headers.containsValue("text/event-stream")
        ? info ->
            HttpResponse.BodySubscribers.mapping(
                HttpResponse.BodySubscribers.ofByteArray(), ByteArrayInputStream::new)
        : HttpResponse.BodyHandlers.ofInputStream();
  }

  @Override
  final HttpClient newClient(Ask ask) {
    HttpClient.Builder client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL);
    if (ask.proxyPort != 0) {
      client.proxy(ProxySelector.of((InetSocketAddress) ask.proxy().address()));
    }
    if (ask.ownProxyPort != 0) {
      client.proxy(BY_USER);
    }
    if (ask.via == Ask.Via.COOKIE_STORE) {
      client.cookieHandler(new CookieManager());
    }
    if (ask.via == Ask.Via.CHALLENGE) {
      client.authenticator(UrlConnectionDriver.authenticator());
    }
    return client.build();
  }

  @Override
  final String send(HttpClient client, Ask ask) throws Exception {
    client
        .cookieHandler()
        .ifPresent(cookies -> UrlConnectionDriver.cookies((CookieManager) cookies, ask));
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(ask.url));
    ask.headers.forEach(request::header);
    if (ask.via == Ask.Via.INTERCEPTOR) {
      request.header("X-User", user);
    }
    if (ask.streamed) {
      InputStream once = ask.stream();
      request.method(ask.method, HttpRequest.BodyPublishers.ofInputStream(() -> once));
    } else if (ask.body != null) {
      request.method(ask.method, HttpRequest.BodyPublishers.ofByteArray(ask.bytes()));
    }
    HttpResponse<InputStream> response = exchange(client, request.build(), ask);
    return answer(
        response.statusCode(),
        response.headers().firstValue(FALLBACK).orElse(null),
        response.body());
  }
}
