package legacy.hunt.http;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import legacy.hunt.run.Threads;

/** The JDK's HttpClient, which all runs share. */
final class JdkSender implements Sender {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final boolean async;

  JdkSender(boolean async) {
    this.async = async;
  }

  @Override
  public Response send(Request request) throws Exception {
    HttpRequest.Builder builder = HttpRequest.newBuilder(request.uri);
    request.headers.forEach(builder::header);
    if (request.body != null) {
      builder.method(request.method, BodyPublishers.ofString(request.body));
    }
    HttpResponse<String> response =
        async
            ? Threads.await(CLIENT.sendAsync(builder.build(), BodyHandlers.ofString()))
            : CLIENT.send(builder.build(), BodyHandlers.ofString());
    return new Response(
        response.statusCode(),
        response.headers().firstValue(Response.FALLBACK_HEADER).isPresent(),
        response.body());
  }
}
