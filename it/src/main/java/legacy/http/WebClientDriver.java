package legacy.http;

import io.netty.channel.ChannelOption;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.transport.ProxyProvider;

/** Spring's WebClient on Reactor Netty. It throws the cause of a WebClientRequestException. */
public class WebClientDriver extends Driver<WebClient> {
  @Override
  WebClient newClient(Ask ask) {
    HttpClient netty =
        HttpClient.create(ConnectionProvider.builder("pool").maxConnections(ask.poolSize()).build())
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 3_600_000)
            .resolver(DefaultAddressResolverGroup.INSTANCE) // It reads the hosts file of the test.
            .followRedirect(true);
    if (ask.proxyPort != 0) {
      netty =
          netty.proxy(
              proxy -> proxy.type(ProxyProvider.Proxy.HTTP).host("127.0.0.1").port(ask.proxyPort));
    }
    WebClient.Builder client = WebClient.builder();
    if (ask.via == Ask.Via.INTERCEPTOR) {
      netty = netty.doOnRequest((request, connection) -> request.header("X-User", user));
    } else if (ask.via == Ask.Via.COOKIE_STORE) {
      netty = netty.doOnRequest((request, connection) -> request.header("Cookie", "user=" + user));
    } else if (ask.via == Ask.Via.CHALLENGE) {
      client.filter(
          (request, next) ->
              next.exchange(
                  ClientRequest.from(request)
                      .headers(headers -> headers.setBasicAuth(user, "secret"))
                      .build()));
    }
    return client.clientConnector(new ReactorClientHttpConnector(netty)).build();
  }

  @Override
  String send(WebClient client, Ask ask) throws Exception {
    WebClient.RequestBodySpec request =
        client.method(HttpMethod.valueOf(ask.method)).uri(URI.create(ask.url));
    ask.headers.forEach(request::header);
    if (ask.body != null && ask.streamed) {
      request.body(Flux.fromStream(java.util.stream.Stream.of(ask.text())), String.class);
    } else if (ask.body != null) {
      request.bodyValue(ask.text());
    }
    Mono<String> exchange =
        request
            .exchangeToMono(response -> response.toEntity(String.class))
            .map(WebClientDriver::describe);
    CompletableFuture<String> answer =
        (ask.patienceMillis == 0
                ? exchange
                : exchange.timeout(Duration.ofMillis(ask.patienceMillis)))
            .toFuture();
    cancelledBy(ask, () -> answer.cancel(true));
    try {
      return answer.get();
    } catch (ExecutionException e) {
      Throwable failure = e.getCause();
      throw failure instanceof WebClientRequestException
          ? new ExecutionException(failure.getCause())
          : e;
    }
  }

  /** Spring 5, 6 and 7 share no method that gives the status, but the text starts with it. */
  private static String describe(ResponseEntity<String> response) {
    String status = response.toString().substring(1, 4);
    String fallback = response.getHeaders().getFirst(FALLBACK);
    return (status + " " + (response.hasBody() ? response.getBody() : "")).trim()
        + (fallback == null ? "" : " [" + fallback + "]");
  }
}
