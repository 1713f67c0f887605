package dev.resilience.it.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import dev.resilience.it.ops.Cli;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import legacy.brokers.KafkaSender;
import legacy.brokers.RabbitPublisher;
import legacy.http.JdkHttp;
import legacy.redis.RedisStoreClient;
import legacy.stores.DirectoryClient;
import legacy.stores.DocumentClient;
import legacy.stores.Load;
import legacy.stores.MailClient;
import legacy.tcp.Branch;
import legacy.tcp.Mainframe;
import legacy.tcp.Reports;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class DiscoverIT {
  @AutoClose private final LineServer earlier = new LineServer();
  @AutoClose private final LineServer idle = new LineServer();
  @AutoClose private final LineServer brief = new LineServer();
  @AutoClose private final LineServer polled = new LineServer();
  @AutoClose private final LineServer behindTomcat = new LineServer();
  @AutoClose private final Server web = Server.start();
  @AutoClose private final Server other = Server.start();

  @Test
  void everyDependencyOfARunningJvmIsListedAndItsPastedRuleCoversIt() throws IOException {
    web.on("/", Reply.ok("42"));
    try (H2 database = H2.start();
        App app =
            App.plain()
                .flags("-XX:+EnableDynamicAgentLoading")
                .jars("h2", "webflux5", "tomcat9")
                .start()) {
      app.call(Mainframe.class, "open", earlier.port(), false).value();
      app.call(Mainframe.class, "open", idle.port(), true).value();
      app.call(Reports.class, "connect", database.url("shop")).value();
      int served = app.call(Mainframe.class, "serve", brief.port()).number();
      int tomcat = app.call(Branch.class, "serve", behindTomcat.port()).number();
      Cli.in(app.folder(), "init").succeeded();
      Cli.in(app.folder(), "attach", app.pid(), "rules.yml").succeeded();

      app.call(Mainframe.class, "ask", earlier.port(), "secret").value();
      visit("http://127.0.0.1:" + served + "/accounts/secret/4711?pin=secret");
      for (String path :
          List.of("loans/secret", "rates", "secret.do", "secret", "of/secret?pattern=/of/*")) {
        visit("http://127.0.0.1:" + tomcat + "/bank/" + path);
      }
      app.call(Mainframe.class, "poll", polled.port(), "*1\r\n$4\r\nPING").value();
      app.call(JdkHttp.class, "get", web.url("/")).value();
      app.call(Reports.class, "execute", "select 'secret'").value();

      Map<String, JsonNode> found = discover(app);
      String idleTarget = "127.0.0.1:" + idle.port();
      String databaseTarget = database.url("shop").replaceFirst(".*//([^/]+)/.*", "$1");
      assertThat(found)
          .containsKeys(
              earlier.target(),
              idleTarget,
              brief.target(),
              polled.target(),
              web.address(),
              databaseTarget)
          .allSatisfy((target, each) -> assertThat(each.get("rule").asText()).isEqualTo("none"))
          .allSatisfy((target, each) -> assertThat(each.get("port").asInt()).isNotEqualTo(served));
      assertThat(found.get(earlier.target()).toString())
          .contains("\"openConnections\":1,\"connects\":0,\"bytesSent\":8,\"bytesReceived\":8")
          .contains("\"methods\":[\"legacy.tcp.Line.send\"]")
          .doesNotContain("unsupportedClient");
      assertThat(found.get(brief.target()).toString())
          .contains("\"openConnections\":0,\"connects\":1", "\"paths\":[\"GET /accounts/**\"]");
      assertThat(found.get(behindTomcat.target()).get("paths"))
          .map(JsonNode::asText)
          .containsExactlyInAnyOrder(
              "GET /bank/loans/**",
              "GET /bank/rates",
              "GET /bank/*.do",
              "GET /bank/**",
              "GET /bank/of/*");
      assertThat(found.get(polled.target()).toString())
          .contains("\"what\":\"redis\"", "\"nonBlocking\":true", "legacy.tcp.Mainframe.poll");
      assertThat(found.get(web.address()).toString())
          .contains("\"what\":\"http\"", "\"shadowRule\":\"http\"", "legacy.http.JdkHttp.");
      assertThat(found.get(databaseTarget).toString())
          .contains("\"what\":\"jdbc\"", "\"calls\":1", "legacy.tcp.Reports.execute");

      String text = Cli.in(app.folder(), "discover", app.pid()).succeeded();
      assertThat(text)
          .containsPattern(earlier.target() + " +- +none +1 +0 +- +8B +8B\n +called by legacy")
          .contains("tcp: \"" + earlier.target() + "\"\n    mode: shadow")
          .contains("http: \"" + web.address() + "\"\n    timeout")
          .doesNotContain("secret", "4711");
      Path rules = app.folder().resolve("rules.yml");
      Files.writeString(rules, text.split("\nrules:\n", -1)[1], StandardOpenOption.APPEND);
      Cli checked = Cli.in(app.folder(), "check", "rules.yml");
      assertThat(checked.succeeded()).contains("ok: ");
      assertThat(checked.err()).isEmpty();
      app.awaitLog("reloaded");

      found = discover(app);
      assertThat(found.get(web.address()).get("rule").asText()).startsWith("http-127.0.0.1-");
      assertThat(found.get(databaseTarget).get("rule").asText()).startsWith("jdbc-");
      assertThat(found.get(earlier.target()).toString())
          .contains("\"rule\":\"none\"", "\"shadowRule\":\"tcp-localhost-");
      assertThat(app.logLines("is not guarded")).isEmpty();
    }
  }

  @Test
  void theLogWarnsOnceOfEachCallThatARuleOnlyAppearsToCover() throws IOException {
    web.on("/", Reply.ok("42"));
    other.on("/", Reply.ok("42"));
    String rules =
        """
        rules:
          - {name: exempt, http: "localhost:%d", mode: "off"}
          - {name: web, http: "*", except: "*/health", timeout: 1m}
        """
            .formatted(idle.port());
    try (App app = App.withRules(rules).jars("webflux5").start()) {
      app.call(JdkHttp.class, "get", web.url("/")).value();
      app.call(Reports.class, "download", web.url("/")).value();
      app.call(Mainframe.class, "askOnce", earlier.port(), "no known protocol").value();
      app.call(Mainframe.class, "askOnce", idle.port(), "GET / HTTP/1.0").value();
      app.call(Mainframe.class, "askOnce", polled.port(), "GET /health HTTP/1.0").value();
      app.repeat(3, Mainframe.class, "askOnce", brief.port(), "GET /secret HTTP/1.0");
      assertThat(app.awaitLog("is not guarded", brief.target()))
          .contains("WARN", "web", "legacy.tcp.Line", "tcp rule")
          .doesNotContain("secret");
      app.call(Mainframe.class, "askOnce", brief.port(), "GET / HTTP/1.0").value();
      app.call(Reports.class, "fetch", other.url("/")).value();
      assertThat(app.awaitLog("is not guarded", other.address())).contains("method rule");

      assertThat(app.logLines("is not guarded")).hasSize(2);
      Map<String, JsonNode> found = discover(app);
      assertThat(found.get(web.address()).get("rule").asText()).isEqualTo("web");
      assertThat(found.get(brief.target()).get("rule").asText()).isEqualTo("none");
      assertThat(found.get(other.address()).get("rule").asText()).isEqualTo("none");
    }
  }

  @Test
  void eachSupportedClientIsKnownWithoutARuleOfItsKindAndGetsOne() throws IOException {
    Map<Class<?>, String> kinds =
        Map.of(
            RedisStoreClient.OfJedis.class, "redis",
            RedisStoreClient.OfLettuce.class, "redis",
            DocumentClient.class, "mongodb",
            KafkaSender.class, "kafka",
            RabbitPublisher.class, "amqp",
            DirectoryClient.class, "ldap",
            MailClient.class, "smtp");
    Map<LineServer, String> servers = new HashMap<>();
    try (App app =
        App.withRules("rules: [{name: web, http: '*'}]")
            .libraries(
                "redis.clients:jedis:3.10.0",
                "io.lettuce:lettuce-core:6.1.10.RELEASE",
                "org.mongodb:mongo-java-driver:3.12.14",
                "org.apache.kafka:kafka-clients:2.8.2",
                "com.rabbitmq:amqp-client:5.25.0",
                "com.sun.mail:javax.mail:1.6.2")
            .start()) {
      kinds.forEach(
          (client, kind) -> {
            LineServer silent = new LineServer();
            servers.put(silent, kind);
            silent.freeze();
            app.call(Load.class, "open", client.getName(), client.getName(), silent.port()).value();
            app.start(Load.class, "write", client.getName());
          });
      Eventually.until(
          "every client has connected",
          () -> servers.keySet().stream().allMatch(each -> each.acceptedConnections() > 0));

      String text = Cli.in(app.folder(), "discover", app.pid()).succeeded();
      servers.forEach(
          (silent, kind) ->
              assertThat(text)
                  .containsPattern(":" + silent.port() + " +" + kind + " +none ")
                  .containsPattern(" " + kind + ": \"[\\w.]+:" + silent.port() + "\""));
      assertThat(text.split(" redis +none .*\n +called by legacy", -1)).hasSize(3);
      assertThat(app.logLines("is not guarded")).isEmpty();
    } finally {
      for (LineServer silent : servers.keySet()) {
        silent.close();
      }
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void nettysNativeSocketsAreKnownEvenIfTheyAreOlderThanTheAgent() throws IOException {
    web.on("/", Reply.ok("42"));
    other.on("/", Reply.ok("42"));
    String processor = System.getProperty("os.arch").equals("aarch64") ? "aarch_64" : "x86_64";
    try (App app =
        App.plain()
            .flags("-XX:+EnableDynamicAgentLoading")
            .jars("webflux5")
            .libraries("io.netty:netty-transport-native-epoll:4.1.101.Final:linux-" + processor)
            .start()) {
      assertThat(app.call(Reports.class, "hasNativeTransport").value()).isEqualTo(true);
      app.call(Reports.class, "fetch", web.url("/")).value();
      Cli.in(app.folder(), "init").succeeded();
      Cli.in(app.folder(), "attach", app.pid(), "rules.yml").succeeded();

      for (Server server : List.of(web, other)) {
        app.call(Reports.class, "fetch", server.url("/")).value();
        assertThat(app.awaitLog("is not guarded", server.address())).contains("method rule");
      }

      Map<String, JsonNode> found = discover(app);
      assertThat(found.get(web.address()).toString())
          .contains("\"what\":\"http\"", "\"nonBlocking\":true", "\"connects\":0");
      assertThat(found.get(other.address()).toString())
          .contains("\"what\":\"http\"", "\"nonBlocking\":true", "\"connects\":1");
    }
  }

  private static void visit(String url) throws IOException {
    URI.create(url).toURL().openStream().close();
  }

  private static Map<String, JsonNode> discover(App app) throws IOException {
    String json = Cli.in(app.folder(), "discover", app.pid(), "--json").succeeded();
    Map<String, JsonNode> byTarget = new HashMap<>();
    for (JsonNode each : new ObjectMapper().readTree(json).get("dependencies")) {
      byTarget.put(each.get("target").asText(), each);
    }
    return byTarget;
  }
}
