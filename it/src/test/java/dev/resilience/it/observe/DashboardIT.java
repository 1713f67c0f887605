package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.util.List;
import legacy.http.JdkHttp;
import legacy.observe.Targets;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class DashboardIT {
  @AutoClose static Chromium browser;

  @BeforeAll
  static void startBrowser() throws Exception {
    browser = new Chromium();
  }

  @Test
  void anOpenPageFollowsAnOutage() throws Exception {
    String rules =
        """
        admin: {port: 0}
        rules:
          - {name: trial, http: 127.0.0.1/payments, mode: shadow, circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}}
          - {name: catalogue, http: 127.0.0.1/catalogue, circuitBreaker: true}
          - name: payments
            http: GET 127.0.0.1/payments
            circuitBreaker: {slidingWindowSize: 4, waitDurationInOpenState: 1h}
            bulkhead: {maxConcurrentCalls: 7}
            fallback: [{response: {body: later}}]
          - {name: misspelt, method: com.acme.Nowhere.call}
          - {name: drill, http: 127.0.0.1/drill, inject: {status: 503}}
        """;
    try (Server server = Server.start();
        App app = App.withRules(rules).start()) {
      Web admin = Web.adminOf(app);
      browser.visit(admin);
      browser.awaitText("#headline", "No call has matched");
      app.call(JdkHttp.class, "get", server.url("/catalogue"));
      browser.awaitText("#headline", "No dependency is failing");

      server.on("/payments", Reply.status(503));
      app.repeat(10, JdkHttp.class, "get", server.url("/payments"));

      browser.awaitText("#headline", "1 of 1 dependency is down");
      browser.awaitText(
          ".story",
          "payments (" + server.address() + ") has been down since",
          "4 of 4 calls failed",
          "rejected 6 calls",
          "answered 10 calls with a fallback",
          "Next probe in");
      assertThat(browser.texts("#guards tr:first-child td"))
          .startsWith("payments" + server.address(), "■ OPEN", "", "100% / 50%", "0 / 7")
          .containsSequence("0 / 7", "10", "4", "6", "0", "10");
      assertThat(browser.texts("#guards tr:first-child .segment[title=down]")).hasSize(1);
      browser.awaitText("#events", "CLOSED -> OPEN", "last: HTTP 503");
      browser.awaitText("#shadow", "trial", "2 rejected (open)");
      browser.awaitText("#unmatched", "misspelt no loaded class", "drill no call so far");
      browser.awaitText("#notices", "Fault injection is on in drill");
      browser.awaitText("#detail", "payments", "threshold", "p99");
      assertThat(browser.texts("#charts canvas")).hasSize(4);

      browser.prefer("light");
      JsonNode light = browser.evaluate("getComputedStyle(document.body).backgroundColor");
      browser.prefer("dark");
      assertThat(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
          .isNotEqualTo(light);
      assertThat(
              browser.evaluate("performance.getEntriesByType('resource').map(load => load.name)"))
          .isNotEmpty()
          .allMatch(url -> url.asText().startsWith(admin.url("/")));
      assertThat(browser.complaints()).isEmpty();

      app.rewriteRules("rules: nonsense");
      browser.awaitText("#notices", "The rules file was rejected");
      app.endMain();
      browser.awaitText("#lost", "The application does not answer");
    }
  }

  @Test
  void hostileNamesStayText() throws Exception {
    String rules =
        """
        admin: {port: 0}
        rules:
          - {name: %s, http: "*", circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}}
          - {name: "<img src=y>", http: "nowhere/<img>", inject: {status: 503}}
          - {name: "<img src=z>", jdbc: "*", circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}}
        """
            .formatted(Hostile.RULE_IN_YAML);
    try (Server server = Server.start();
        App app = App.withRules(rules).jars("h2").start()) {
      server.on("/%3Cimg%3E", Reply.status(503));
      app.call(JdkHttp.class, "get", server.url("/%3Cimg%3E"));
      app.call(Targets.class, "connect", "jdbc:h2:mem:<img\"src>");
      Web admin = Web.adminOf(app);
      browser.visit(admin);

      for (String place : List.of(".story", "#guards", "#detail-name", "#events")) {
        browser.awaitText(place, Hostile.RULE);
      }
      browser.awaitText("#unmatched", "<img src=y>");
      browser.awaitText("#notices", "<img src=y>");
      browser.awaitText("#guards small", "<img\"src>");
      assertThat(browser.texts("img")).isEmpty();
      assertThat(browser.complaints()).isEmpty();
      assertThat(admin.get("/metrics")).contains("<img\\\"src>");
    }
  }

  @Test
  void amongAThousandGuardsTheFailingOneLeadsAndAnyOtherCanBeFound() throws Exception {
    String rules =
        """
        admin: {port: 0}
        rules:
          - {name: web, http: "*", circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}}
          - {name: databases, jdbc: "*", circuitBreaker: true, bulkhead: true}
        """;
    try (Server server = Server.start();
        App app = App.withRules(rules).jars("h2").start()) {
      app.call(Targets.class, "connectToMany", 999).value();
      server.on("/", Reply.status(503));
      app.call(JdkHttp.class, "get", server.url("/"));
      browser.visit(Web.adminOf(app));

      browser.awaitText("#headline", "1 of 1,000 dependencies is down");
      assertThat(browser.texts("#guards button strong")).hasSize(25).startsWith("web");
      browser.click("#more");
      assertThat(browser.texts("#guards tr")).hasSize(50);
      browser.filter("down");
      assertThat(browser.texts("#guards button strong")).containsExactly("web");
      browser.filter("tenant777");
      assertThat(browser.texts("#guards tr")).hasSize(1);
      browser.evaluate("document.querySelector('#guards button').click()");
      browser.awaitText("#detail-name", "tenant777");
    }
  }
}
