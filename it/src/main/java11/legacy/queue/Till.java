package legacy.queue;

import java.io.File;
import java.io.IOException;
import java.net.CookieManager;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Reports sales. An answer is given as its status, and the fallback that gave it. */
public final class Till {
  private static final HttpClient CLIENT = client().build();

  private Till() {}

  public static String post(String url, String body) throws IOException, InterruptedException {
    return send(CLIENT, request("POST", url, body));
  }

  public static String keyed(String url, String body) throws IOException, InterruptedException {
    return send(
        CLIENT, request("POST", url, body).header("Idempotency-Key", "k" + body.hashCode()));
  }

  public static String put(String url, String body) throws IOException, InterruptedException {
    return send(CLIENT, request("PUT", url, body));
  }

  public static String putIfMatch(String url, String body)
      throws IOException, InterruptedException {
    return send(CLIENT, request("PUT", url, body).header("If-Match", "\"1\""));
  }

  public static String patch(String url, String body) throws IOException, InterruptedException {
    return send(CLIENT, request("PATCH", url, body).header("Authorization", "Bearer s3cret"));
  }

  /** Gives the status, and where the client began its work: that is where it asks for a proxy. */
  public static String asyncBegins(String method, String url) {
    CompletableFuture<Thread> began = new CompletableFuture<>();
    ProxySelector direct =
        new ProxySelector() {
          @Override
          public List<Proxy> select(URI uri) {
            began.complete(Thread.currentThread());
            return List.of(Proxy.NO_PROXY);
          }

          @Override
          public void connectFailed(URI uri, SocketAddress address, IOException failure) {}
        };
    HttpResponse<Void> response =
        client()
            .proxy(direct)
            .build()
            .sendAsync(request(method, url, "").build(), HttpResponse.BodyHandlers.discarding())
            .join();
    return response.statusCode()
        + (began.join().equals(Thread.currentThread()) ? " here" : " elsewhere");
  }

  public static String postWithCookies(String url) throws Exception {
    CookieManager cookies = new CookieManager();
    cookies.put(URI.create(url), Map.of("Set-Cookie", List.of("session=1")));
    return send(client().cookieHandler(cookies).build(), request("POST", url, ""));
  }

  public static String postWithOwnKeys(String url) throws Exception {
    return send(client().sslContext(ownKeys()).build(), request("POST", url, ""));
  }

  public static String classic(String url, String body) throws IOException {
    return send((HttpURLConnection) URI.create(url).toURL().openConnection(), body);
  }

  public static String classicWithOwnKeys(String url) throws Exception {
    HttpsURLConnection connection = (HttpsURLConnection) URI.create(url).toURL().openConnection();
    connection.setSSLSocketFactory(ownKeys().getSocketFactory());
    return send(connection, "");
  }

  private static String property(String name) {
    return Objects.requireNonNull(System.getProperty("javax.net.ssl." + name));
  }

  static SSLContext ownKeys() throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    char[] password = property("trustStorePassword").toCharArray();
    keys.init(KeyStore.getInstance(new File(property("trustStore")), password), password);
    SSLContext own = SSLContext.getInstance("TLS");
    own.init(keys.getKeyManagers(), null, null);
    return own;
  }

  private static String send(HttpURLConnection connection, String body) throws IOException {
    connection.setDoOutput(true);
    connection.getOutputStream().write(body.getBytes(StandardCharsets.UTF_8));
    return connection.getResponseCode() + " " + connection.getHeaderField("Resilience-Fallback");
  }

  private static HttpClient.Builder client() {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
  }

  private static HttpRequest.Builder request(String method, String url, String body) {
    return HttpRequest.newBuilder(URI.create(url))
        .method(method, HttpRequest.BodyPublishers.ofString(body));
  }

  private static String send(HttpClient client, HttpRequest.Builder request)
      throws IOException, InterruptedException {
    HttpResponse<Void> response =
        client.send(request.build(), HttpResponse.BodyHandlers.discarding());
    return response.statusCode()
        + response.headers().firstValue("Resilience-Fallback").map(kind -> " " + kind).orElse("");
  }
}
