package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static legacy.http.Ask.post;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import legacy.http.Ask;
import legacy.http.Driver;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers that no server gave, and exceptions that a rule lists. */
class VerdictsIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
              policies:
                breaker: {circuitBreaker: {slidingWindowSize: 2, minimumNumberOfCalls: 2, failureRateThreshold: 100, waitDurationInOpenState: 1h}}
              rules:
                - {name: recorded, http: "127.0.0.1/recorded", policy: breaker, recordExceptions: [FileNotFoundException]}
                - {name: broad, http: "127.0.0.1/broad", policy: breaker, recordExceptions: [IOException]}
                - {name: retried, http: "127.0.0.1/retried", retry: {waitDuration: 1ms, retryExceptions: [FileNotFoundException]}}
                - {name: last, http: "127.0.0.1/last", fallback: [{lastGood: {}}]}
                - {name: spare, http: "127.0.0.1/spare", fallback: [{response: {status: 200, body: spare}}]}
                - {name: all, http: "*", policy: breaker}
              """)
          .classPath(
              CompiledDriver.of(
                  "CachingDriver",
                  "com.squareup.okhttp3:okhttp-jvm:5.5.1",
                  "org.apache.httpcomponents:httpclient-cache:4.5.14",
                  "org.apache.httpcomponents.client5:httpclient5-cache:5.5",
                  "org.slf4j:slf4j-nop:1.7.36"))
          .start();

  private static final String URL_CONNECTION = "UrlConnectionDriver";

  @AutoClose final Server server = Server.start();

  private static Outcome send(String driver, Ask ask) {
    return app.call(Driver.class, "send", "legacy.http." + driver, ask);
  }

  private Ask onlyCached(String path) {
    return get(server.url(path)).header("Cache-Control", "only-if-cached");
  }

  @ParameterizedTest
  @ValueSource(strings = {"OkHttp", "Apache4", "Apache5"})
  void aCachesAnswersNeitherOpenTheBreakerNorKeepItClosed(String client) {
    String driver = "CachingDriver$" + client;
    String now = DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC));
    server.on(
        "/kept", Reply.ok("kept").header("Cache-Control", "max-age=3600").header("Date", now));
    server.on("/broken", Reply.status(500));
    for (int i = 0; i < 3; i++) {
      assertThat(send(driver, onlyCached("/spare")).text()).startsWith("504");
    }
    for (int i = 0; i < 3; i++) {
      assertThat(send(driver, onlyCached("/kept")).text()).startsWith("504");
    }
    for (int i = 0; i < 2; i++) {
      assertThat(send(driver, get(server.url("/kept"))).text()).isEqualTo("200 kept");
      assertThat(send(driver, get(server.url("/broken"))).text()).isEqualTo("500");
    }

    assertThat(send(driver, get(server.url("/broken"))).rejected()).isTrue();
    assertThat(send(driver, onlyCached("/kept")).text()).isEqualTo("200 kept");
    assertThat(server.requests("/kept")).hasSize(1);
  }

  @Test
  void aCachesAnswersDoNotHideAHangThatCallersGiveUpOn() throws InterruptedException {
    String driver = "CachingDriver$OkHttp";
    server.on("/kept", Reply.ok("kept").header("Cache-Control", "max-age=3600"));
    server.on("/hangs", Reply.hang());
    long asked = System.nanoTime();
    send(driver, get(server.url("/kept")));
    long usualMillis = (System.nanoTime() - asked) / 1_000_000;

    for (int sent = 1; sent <= 3; sent++) {
      assertThat(send(driver, get(server.url("/kept"))).text()).isEqualTo("200 kept");
      Running call =
          app.start(Driver.class, "send", "legacy.http." + driver, get(server.url("/hangs")));
      server.awaitRequests("/hangs", sent);
      Thread.sleep(Math.max(300, 2 * usualMillis)); // A shorter wait shows no hang.
      app.call(Driver.class, "cancel", server.url("/hangs")).value();
      call.await().thrown();
    }
    app.awaitLog(server.address(), "CLOSED -> OPEN", "before its caller gave up");
  }

  @Test
  void aProxysMissForOnlyIfCachedIsNoFailure() {
    server.on("/a", Reply.status(504));
    for (int i = 0; i < 3; i++) {
      assertThat(send(URL_CONNECTION, onlyCached("/a")).text()).startsWith("504");
    }
  }

  @Test
  void aListedExceptionCountsAndIsRetriedThoughItsStatusIsHealthy() {
    List.of("/recorded", "/broad", "/retried").forEach(path -> server.on(path, Reply.status(404)));
    for (int i = 0; i < 3; i++) {
      assertThat(send(URL_CONNECTION, get(server.url("/recorded"))).rejected()).isEqualTo(i == 2);
      assertThat(send(URL_CONNECTION, get(server.url("/broad"))).text()).isEqualTo("404");
    }
    send(URL_CONNECTION, get(server.url("/retried")));
    send(URL_CONNECTION, post(server.url("/retried"), "pay"));
    assertThat(server.requests("/retried"))
        .extracting(Request::method)
        .containsExactly("GET", "GET", "GET", "POST");
  }

  @Test
  void lastGoodKeepsNothingOfACallWithCookiesOfItsOwn() {
    server.on("/last", Reply.ok("alice"), Reply.status(500));
    Ask ask = get(server.url("/last"));
    ask.user = "alice";
    assertThat(send("OkHttpDriver$WithCookiesOfCall", ask).text()).isEqualTo("200 alice");
    ask.user = "bob";
    assertThat(send("OkHttpDriver$WithCookiesOfCall", ask).text()).isEqualTo("500");
    assertThat(server.requests())
        .extracting(request -> request.header("Cookie"))
        .containsExactly("user=alice", "user=bob");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      x-datadog-trace-id      | %s                             | true
      x-datadog-parent-id     | %s                             | true
      x-datadog-tags          | _dd.p.dm=-1,_dd.p.tid=%s       | true
      X-Amzn-Trace-Id         | Root=1-%s;Sampled=1            | true
      uber-trace-id           | %s:1:0:1                       | true
      sentry-trace            | %s-1-1                         | true
      baggage                 | sentry-trace_id=%s, tenant=a   | true
      elastic-apm-traceparent | 00-%s-1-01                     | true
      newrelic                | %s                             | true
      X-NewRelic-Transaction  | %s                             | true
      X-Cloud-Trace-Context   | %s/1;o=1                       | true
      sw8                     | 1-%s                           | true
      sw8-x                   | 0-%s                           | true
      baggage                 | sentry-trace_id=1,tenant=%s    | false
      baggage                 | sentry-user_id=%s              | false
      x-datadog-tags          | _dd.p.dm=-1,_dd.p.usr.id=%s    | false
      uberctx-tenant          | %s                             | false
      sw8-correlation         | %s                             | false
      """)
  void lastGoodSetsAsideATracersHeadersButNotWhatMayNameAUser(
      String name, String value, boolean isSameCall) {
    server.on("/last", Reply.ok("kept"), Reply.status(500));
    send(URL_CONNECTION, get(server.url("/last")).header(name, value.formatted("1")));
    assertThat(
            send(URL_CONNECTION, get(server.url("/last")).header(name, value.formatted("2")))
                .text())
        .isEqualTo(isSameCall ? "200 kept [lastGood]" : "500");
  }
}
