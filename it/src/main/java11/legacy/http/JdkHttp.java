package legacy.http;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Calls through the JDK's HttpClient. An answer is given as "status body". */
public final class JdkHttp {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private JdkHttp() {}

  public static String get(String url) throws IOException, InterruptedException {
    return send(request(url));
  }

  public static String post(String url, String body) throws IOException, InterruptedException {
    return send(request(url).POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private static HttpRequest.Builder request(String url) {
    return HttpRequest.newBuilder(URI.create(url));
  }

  private static String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return describe(CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString()));
  }

  private static String describe(HttpResponse<String> response) {
    return (response.statusCode() + " " + response.body()).trim();
  }
}
