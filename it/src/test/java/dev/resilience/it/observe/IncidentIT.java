package dev.resilience.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import dev.resilience.it.ops.Cli;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import legacy.http.JdkHttp;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Compares the page, {@code status} and the log with what a server really did. Both browsers watch
 * each incident at once.
 */
class IncidentIT {
  private static final String CALLER = JdkHttp.class.getName() + ".send";
  private static final String FIRST_ROW = "#guards tr:first-child";

  @AutoClose static Browser chromium;
  @AutoClose static Browser firefox;

  @AutoClose private final Server server = Server.start();
  @AutoClose private App app;
  private Web admin;

  @BeforeAll
  static void startBrowsers() throws Exception {
    chromium = new Chromium();
    firefox = new Firefox();
  }

  private static void inBoth(Consumer<Browser> steps) {
    steps.accept(chromium);
    steps.accept(firefox);
  }

  private static void awaitText(String selector, String... parts) {
    inBoth(browser -> browser.awaitText(selector, parts));
  }

  private static void screenshots(String name) throws IOException {
    chromium.screenshot(name);
    firefox.screenshot(name);
  }

  private static String file(String rules) {
    return "admin: {port: 0}\nrules: [" + rules + "]\n";
  }

  private void watch(String rules) {
    app = App.withRules(file(rules)).start();
    admin = Web.adminOf(app);
    inBoth(browser -> browser.visit(admin));
  }

  private void get(Server from, int times) {
    app.repeat(times, JdkHttp.class, "get", from.url("/"));
  }

  private String status(String... options) {
    List<Object> arguments = new ArrayList<>(List.of("status", app.pid()));
    arguments.addAll(List.of(options));
    return Cli.in(app.folder(), arguments.toArray()).succeeded();
  }

  private static Instant since(String text) {
    Matcher time = Pattern.compile("since (\\S+Z)").matcher(text);
    assertThat(time.find()).as(text).isTrue();
    return Instant.parse(time.group(1));
  }

  @Test
  void aHangUnderTheStarterRulesIsNamedWithItsStuckCallsUntilTheyAreAnswered() throws Exception {
    watch(
        "{name: http, http: '*', mode: shadow, timeout: 10s, circuitBreaker: true, bulkhead: true}");
    get(server, 1);
    Gate answers = new Gate();
    server.on("/", Reply.ok("late").after(answers));
    Instant before = Instant.now();
    List<Running> calls = app.startMany(30, JdkHttp.class, "get", server.url("/"));
    server.awaitRequests("/", 31);

    String stuck = server.inFlight("/") + " calls are stuck, the oldest for";
    awaitText("#headline", "1 of 1 dependency is hanging");
    awaitText(
        ".story", server.address() + ") has been hanging since", stuck, "Called by " + CALLER);
    awaitText(FIRST_ROW, "HANGING", "30 / 25", "30 stuck");
    inBoth(
        browser ->
            assertThat(since(browser.text(".story")))
                .isBetween(before.minusSeconds(1), Instant.now().minusSeconds(3)));
    assertThat(status())
        .contains(
            "1 of 1 dependency is hanging",
            " 30/25 ",
            "HANGING",
            stuck,
            CALLER,
            "unguarded: " + server.address());
    app.awaitLog("WARN", server.address(), "has been hanging since", "called by " + CALLER);
    awaitText("#unguarded", server.address(), "only watched by the shadow rule http", CALLER);
    screenshots("hang");

    answers.open();
    calls.forEach(Running::await);
    awaitText("#headline", "1 of 1 dependency is recovering");
    app.awaitLog("the target is recovering now");
  }

  @Test
  void outagesAreFollowedThroughARecoveryAndAChangeOfCause() throws Exception {
    watch(
        "{name: web, http: '*', circuitBreaker: {slidingWindowSize: 4, waitDurationInOpenState: 200ms, permittedNumberOfCallsInHalfOpenState: 1}}");
    server.on("/", Reply.status(503));
    get(server, 4);
    String opening = app.awaitLog("CLOSED -> OPEN", "last: HTTP 503", "called by " + CALLER);
    Instant openedAt = Instant.parse(opening.substring(0, opening.indexOf(' ')));
    awaitText(".story", "OPEN", "4 of 4 calls failed", "last: HTTP 503");
    inBoth(
        browser -> {
          assertThat(browser.evaluate("new Date().getTimezoneOffset()").asInt()).isNotZero();
          assertThat(since(browser.text(".story")))
              .isBetween(openedAt.minusSeconds(3), openedAt.plusSeconds(2));
          browser.awaitText("#events time", opening.substring(0, 19) + "Z");
        });

    server.on("/", Reply.ok("well"));
    Eventually.until("a probe has come", () -> getOnce() && server.requests("/").size() == 5);
    assertThat(admin.json("/guards").at("/guards/0/condition").asText()).isEqualTo("recovering");
    awaitText(FIRST_ROW, "CLOSED", "recovering");

    server.on("/", Reply.status(503));
    Eventually.until(
        "it opens again", () -> getOnce() && app.logLines("CLOSED -> OPEN").size() == 2);
    awaitText(".story", "has been down since", "last: HTTP 503");
    server.close();
    String refused = "last: java.net.ConnectException";
    Eventually.until(
        "a probe has failed", () -> getOnce() && admin.get("/guards").contains(refused));
    awaitText(".story", refused);
    inBoth(browser -> assertThat(browser.text(".story")).doesNotContain("HTTP 503"));
    assertThat(Web.parse(status("--json")).at("/guards/0/reason"))
        .isEqualTo(admin.json("/guards").at("/guards/0/reason"));
    app.awaitLog("the cause has changed", refused);
    inBoth(browser -> assertThat(browser.complaints()).isEmpty());
  }

  private boolean getOnce() {
    get(server, 1);
    return true;
  }

  @Test
  void burstsAreDrawnAtTheirPeakAgainstTheLimitOfTheirTime() throws Exception {
    String rule = "{name: web, http: '*', bulkhead: {maxConcurrentCalls: %d}}";
    watch(rule.formatted(5));
    Eventually.until(
        "two slots have ended", () -> burstOf12(5) && chromium.line("limit").size() >= 2);
    assertThat(server.peakConcurrency()).isEqualTo(5);
    awaitText(".story", "held back by our own limit", "the rule's own bulkhead rejected");

    app.rewriteRules(file(rule.formatted(2)));
    app.awaitLog("reloaded");
    Eventually.until(
        "a slot has ended under the new limit",
        () -> burstOf12(2) && chromium.line("limit").contains(2.0));

    inBoth(
        browser ->
            Eventually.passes(
                () -> {
                  List<Double> limits = browser.line("limit");
                  List<Double> peaks = browser.line("in flight");
                  assertThat(limits).startsWith(5.0, 5.0).contains(2.0);
                  // The first slot may have ended just as the first burst began.
                  assertThat(peaks.get(1)).isEqualTo(5.0);
                  assertThat(peaks.get(limits.indexOf(2.0))).isEqualTo(2.0);
                }));
    screenshots("bursts");
  }

  /** The server holds the admitted calls until the others have been rejected, and no longer. */
  private boolean burstOf12(int admitted) throws InterruptedException {
    Gate answers = new Gate();
    server.on("/", Reply.ok("well").after(answers));
    List<Running> calls = app.startMany(12, JdkHttp.class, "get", server.url("/"));
    Eventually.until(
        "the bulkhead is full",
        () ->
            server.inFlight("/") == admitted
                && calls.stream().filter(Running::isDone).count() == 12 - admitted);
    answers.open();
    calls.forEach(Running::await);
    Thread.sleep(1300); // Nothing is in flight for most of each slot.
    return true;
  }

  @Test
  void aShadowRuleIsASimulationAndAddsNoDependency() throws Exception {
    watch(
        """
        {name: trial, http: '*', mode: shadow, timeout: 20ms, circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}},
        {name: web, http: '*', retry: {maxAttempts: 2, waitDuration: 1ms}}\
        """);
    server.on("/", Reply.ok("well").after(Duration.ofMillis(200)));
    get(server, 3);
    app.awaitLog("trial", "CLOSED -> OPEN");

    awaitText(FIRST_ROW, "trial", "HEALTHY", "0%would be open (simulated)");
    awaitText("#headline", "No dependency is failing, of 1 that rules match");
    inBoth(
        browser -> {
          Eventually.passes(() -> assertThat(browser.line("simulated")).endsWith(100.0));
          assertThat(browser.line("failed")).containsOnly(0.0);
          assertThat(browser.texts("#guards .bad, #guards .over")).isEmpty();
        });
    screenshots("shadow");

    try (Server ill = Server.start()) {
      ill.on("/", Reply.status(503));
      get(ill, 3);
      awaitText("#headline", "1 of 2 dependencies is failing");
      int attempts = ill.requests().size();
      awaitText(
          ".story",
          "web (" + ill.address() + ") has been failing since",
          "the last " + attempts + " attempts failed",
          "last: HTTP 503");
      assertThat(attempts).isEqualTo(6);
      assertThat(status())
          .containsPattern("trial +" + server.address() + " +shadow +\\(OPEN\\) .* HEALTHY")
          .containsPattern("web +" + ill.address() + " +enforce +- +- +- +3 +6 .* 6 +FAILING");
      inBoth(
          browser -> {
            browser.filter("web (" + ill.address() + "):");
            assertThat(browser.texts("#guards [data-label=Calls]")).containsExactly("3");
            browser.filter("failing");
            assertThat(browser.texts("#guards small bdi")).containsOnly(ill.address());
          });
    }
  }

  @Test
  void thePageStaysLiveAndUsableThroughADrillABrokenFileAndARestart() throws Exception {
    String name = "orders-and-invoices-of-the-central-european-region-number-";
    String rules =
        "{name: %1$s1, http: 127.0.0.1/calm}, {name: %1$s2, http: '*', circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}%%s}"
            .formatted(name);
    watch(rules.formatted(", inject: {status: 503}"));
    app.call(JdkHttp.class, "get", server.url("/calm"));
    awaitText("#detail-name", name + 1);
    inBoth(
        browser ->
            browser.evaluate(
                "getSelection().selectAllChildren(document.querySelector('#detail-name bdi'))"));

    get(server, 2);
    app.awaitLog("CLOSED -> OPEN", "a drill injected the faults");
    awaitText("#detail-name", name + 2);
    inBoth(browser -> browser.press("#guards tr:last-child [data-label=Calls]"));
    app.call(JdkHttp.class, "get", server.url("/calm"));
    awaitText("#guards tr:last-child [data-label=Calls]", "2");
    inBoth(Browser::release);
    awaitText("#detail-name", name + 1);

    String ended = file(rules.formatted(""));
    app.rewriteRules(ended);
    CRC32 checksum = new CRC32();
    checksum.update(ended.getBytes(StandardCharsets.UTF_8));
    String version = "%08x".formatted(checksum.getValue());
    awaitText(".story", "DRILL", "a drill opened the breaker, and has ended");
    assertThat(server.requests("/")).isEmpty();

    app.rewriteRules(file("{name: web, http: '*', timout: 1s}"));
    awaitText("#notices", "The rules file was rejected", "rules.yml:2", "timout");
    awaitText("#process", "rules version " + version);
    assertThat(status()).contains("rules version " + version);
    assertThat(admin.get("/metrics"))
        .contains("resilience_rules_version{version=\"" + version + "\"} 1");
    app.awaitLog("reloaded", "version " + version);

    assertNothingIsCutOff(1280);
    assertNothingIsCutOff(375);
    screenshots("phone");

    app.close();
    app =
        App.withRules("admin: {port: " + admin.port() + "}\nrules: [{name: web, http: '*'}]")
            .start();
    awaitText("#notices", "restarted", "The history and the counts from before that are gone");
  }

  private static void assertNothingIsCutOff(int width) {
    inBoth(browser -> browser.resize(width, 700));
    inBoth(
        browser ->
            Eventually.passes(
                () ->
                    assertThat(
                            browser.evaluate(
                                "[...document.querySelectorAll('html, .scroll, #guards button, #guards button > *')].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.tagName)"))
                        .as("what is cut off or scrolls sideways")
                        .isEmpty()));
  }
}
