package legacy.hunt.http;

import java.time.Duration;
import legacy.hunt.run.Threads;
import org.springframework.http.HttpMethod;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** Spring's WebClient on Reactor Netty, which all runs share. */
final class WebClientSender implements Sender {
  private static final ConnectionProvider POOLS =
      ConnectionProvider.builder("hunt")
          .maxConnections(POOL_SIZE)
          .pendingAcquireMaxCount(-1)
          .disposeInactivePoolsInBackground(Duration.ofSeconds(30), Duration.ofMinutes(5))
          .build();
  private static final WebClient CLIENT =
      WebClient.builder()
          .clientConnector(
              new ReactorClientHttpConnector(HttpClient.create(POOLS).disableRetry(true)))
          .build();

  @Override
  public Response send(Request request) throws Exception {
    WebClient.RequestBodySpec message =
        CLIENT.method(HttpMethod.valueOf(request.method)).uri(request.uri);
    request.headers.forEach(message::header);
    if (request.body != null) {
      message.bodyValue(request.body);
    }
    ResponseEntity<String> response =
        Threads.await(message.exchangeToMono(each -> each.toEntity(String.class)).toFuture());
    return new Response(
        response.getStatusCodeValue(),
        response.getHeaders().containsKey(Response.FALLBACK_HEADER),
        response.getBody());
  }
}
