package dev.resilience.it.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Jdks;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import legacy.hosts.Downloads;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent's own requests reach a host with an underscore, which Java's URI takes for no host. */
class UnderscoreHostsIT {
  private static final String PASSWORD = "test-only";
  private static final String RULES =
      """
      otlp: {url: "http://otel_collector:%d", step: 1s}
      rules:
        - name: web
          http: "*"
          circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 10ms, healthCheck: "http://shop_web_1:%<d/health"}
      """;

  @TempDir Path folder;

  @Test
  void rulesMetricsAndHealthChecksReachItButOnlyWithACertificateThatNamesIt() throws Exception {
    try (Server server = Server.start()) {
      server.on("/down", Reply.status(503));
      HttpsServer config = serve(RULES.formatted(server.port()));
      int port = config.getAddress().getPort();
      try (App app = launch("https://rules_1.shop.test:" + port).start();
          App misled = launch("https://rules_1.other.test:" + port).start()) {
        app.call(Downloads.class, "firstLine", server.url("/down")).thrown();

        assertThat(server.awaitRequests("/health", 1).get(0).header("Host"))
            .startsWith("shop_web_1:");
        assertThat(server.awaitRequests("/v1/metrics", 1).get(0).header("Host"))
            .startsWith("otel_collector:");
        misled.awaitLog("ERROR", "SSLPeerUnverifiedException");
      } finally {
        config.stop(0);
      }
    }
  }

  private Launch launch(String url) {
    return App.plain()
        .file(
            "hosts",
            "127.0.0.1 localhost otel_collector shop_web_1 rules_1.shop.test rules_1.other.test\n")
        .env("RESILIENCE_CACHE", "cache")
        .flags(
            "-Djdk.net.hosts.file=hosts",
            "-Djavax.net.ssl.trustStore=" + folder.resolve("key.p12"),
            "-Djavax.net.ssl.trustStorePassword=" + PASSWORD)
        .agent(url);
  }

  /** Its certificate is for {@code *.shop.test}. */
  private HttpsServer serve(String text) throws Exception {
    String keytool =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -dname CN=shop -ext san=dns:*.shop.test -keystore key.p12 -storepass "
            + PASSWORD;
    ProcessBuilder command = new ProcessBuilder(keytool.split(" ", -1)).directory(folder.toFile());
    command.command().add(0, Jdks.running().resolve("bin/keytool").toString());
    assertThat(command.start().waitFor()).isZero();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(
        KeyStore.getInstance(folder.resolve("key.p12").toFile(), PASSWORD.toCharArray()),
        PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(context));
    server.createContext(
        "/",
        exchange -> {
          byte[] body = text.getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    return server;
  }
}
