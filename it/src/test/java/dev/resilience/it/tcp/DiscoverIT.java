package dev.resilience.it.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.resilience.it.harness.App;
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
import java.util.Map;
import legacy.http.JdkHttp;
import legacy.tcp.Mainframe;
import legacy.tcp.Reports;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DiscoverIT {
  @AutoClose private final LineServer earlier = new LineServer();
  @AutoClose private final LineServer idle = new LineServer();
  @AutoClose private final LineServer brief = new LineServer();
  @AutoClose private final LineServer polled = new LineServer();
  @AutoClose private final Server web = Server.start();
  @AutoClose private final Server other = Server.start();

  @Test
  void everyDependencyOfARunningJvmIsListedAndItsPastedRuleCoversIt() throws IOException {
    web.on("/", Reply.ok("42"));
    try (H2 database = H2.start();
        App app =
            App.plain().flags("-XX:+EnableDynamicAgentLoading").jars("h2", "webflux5").start()) {
      app.call(Mainframe.class, "open", earlier.port(), false).value();
      app.call(Mainframe.class, "open", idle.port(), true).value();
      app.call(Reports.class, "connect", database.url("shop")).value();
      int served = app.call(Mainframe.class, "serve", brief.port()).number();
      Cli.in(app.folder(), "init").succeeded();
      Cli.in(app.folder(), "attach", app.pid(), "rules.yml").succeeded();

      app.call(Mainframe.class, "ask", earlier.port(), "secret").value();
      URI.create("http://127.0.0.1:" + served + "/accounts/4711?pin=secret")
          .toURL()
          .openStream()
          .close();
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
          .contains("\"methods\":[\"legacy.tcp.Line.send\"]");
      assertThat(found.get(brief.target()).toString())
          .contains("\"openConnections\":0,\"connects\":1", "\"paths\":[\"GET /accounts/*\"]");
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

  private static Map<String, JsonNode> discover(App app) throws IOException {
    String json = Cli.in(app.folder(), "discover", app.pid(), "--json").succeeded();
    Map<String, JsonNode> byTarget = new HashMap<>();
    for (JsonNode each : new ObjectMapper().readTree(json).get("dependencies")) {
      byTarget.put(each.get("target").asText(), each);
    }
    return byTarget;
  }
}
