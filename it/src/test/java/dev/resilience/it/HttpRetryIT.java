package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import legacy.http.JdkHttp;
import legacy.http.Quotes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test has its own server, so its own target and retry budget. */
class HttpRetryIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
      policies:
        quick:
          retry: {maxAttempts: 3, waitDuration: 1ms}
      rules:
        - {name: quotes, method: legacy.http.Quotes.latest, policy: quick, retry: {idempotent: true}}
        - {name: declared, http: POST 127.0.0.1/declared, policy: quick, retry: {idempotent: true}}
        - {name: unhurried, http: 127.0.0.1/unhurried, retry: {waitDuration: 2s, jitter: none}}
        - name: breaking
          http: 127.0.0.1/breaking
          policy: quick
          circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}
        - {name: web, http: "*", policy: quick}
      """)
          .start();

  @AutoClose final Server server = Server.start();

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void aGetIsSentAgainUntilItSucceeds(String get) {
    server.on("/", Reply.status(503), Reply.status(502), Reply.ok("third"));

    assertThat(app.call(JdkHttp.class, get, server.url("/")).text()).isEqualTo("200 third");
    assertThat(server.requests()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void whenAttemptsRunOutTheCallerGetsTheLastResponseWhole(String get) {
    server.on(
        "/",
        Reply.status(503).body("one"),
        Reply.status(503).body("two"),
        Reply.status(504).body("three"));

    assertThat(app.call(JdkHttp.class, get, server.url("/")).text()).isEqualTo("504 three");
    assertThat(server.requests()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void theClientsOwnResendsCountAsAttempts(String get) {
    server.on("/", Reply.hangUp());

    assertThat(app.call(JdkHttp.class, get, server.url("/")).thrown(IOException.class).type())
        .startsWith("java.");
    assertThat(server.requests()).hasSize(3);
  }

  @Test
  void theClientsOwnResendsCountAsAttemptsOnJdk25() {
    server.on("/", Reply.hangUp());

    try (App newer =
        App.withRules("rules: [{name: web, http: '*', retry: {waitDuration: 1ms}}]")
            .jdk(25)
            .start()) {
      newer.call(JdkHttp.class, "get", server.url("/")).thrown(IOException.class);
    }

    assertThat(server.requests()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"post", "postAsync"})
  void aPostIsNeverSentAgain(String post) {
    server.on("/", Reply.status(503), Reply.reset(), Reply.ok("charged twice"));

    assertThat(app.call(JdkHttp.class, post, server.url("/"), "first").text()).isEqualTo("503");
    app.call(JdkHttp.class, post, server.url("/"), "second").thrown(IOException.class);

    assertThat(server.requests()).extracting(Request::body).containsExactly("first", "second");
  }

  @Test
  void aPostWithAnIdempotencyKeyIsSentAgainUnchanged() {
    server.on("/", Reply.status(503), Reply.ok("paid"));

    assertThat(
            app.call(
                    JdkHttp.class,
                    "postWithHeader",
                    server.url("/"),
                    "pay",
                    "Idempotency-Key",
                    "k1")
                .text())
        .isEqualTo("200 paid");
    assertThat(server.requests())
        .extracting(request -> request.header("Idempotency-Key") + " " + request.body())
        .containsExactly("k1 pay", "k1 pay");
  }

  @ParameterizedTest
  @CsvSource({"post, /declared, 3", "put, /, 3", "putStream, /, 1"})
  void aWriteIsSentAgainOnlyIfItIsIdempotentAndItsBodyCanBeReplayed(
      String method, String path, int attempts) {
    server.on(path, Reply.status(503));

    assertThat(app.call(JdkHttp.class, method, server.url(path), "data").text()).isEqualTo("503");
    assertThat(server.requests()).extracting(Request::body).containsOnly("data").hasSize(attempts);
  }

  @ParameterizedTest
  @ValueSource(ints = {404, 500})
  void otherStatusesAreNotRetried(int status) {
    server.on("/", Reply.status(status));

    assertThat(app.call(JdkHttp.class, "get", server.url("/")).number()).isEqualTo(status);
    assertThat(server.requests()).hasSize(1);
  }

  @Test
  void aDroppedResponseLeavesNothingInTheCallersFile() {
    server.on(
        "/", Reply.status(503).body("a long page that explains the outage"), Reply.ok("short"));

    assertThat(app.call(JdkHttp.class, "download", server.url("/"), "download.txt").text())
        .isEqualTo("short");
  }

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void retryAfterInSecondsIsObeyed(String get) {
    server.on("/", Reply.status(429).header("Retry-After", "1"), Reply.ok("ok"));

    assertThat(app.call(JdkHttp.class, get, server.url("/")).text()).isEqualTo("200 ok");
    assertThat(gapBetweenAttempts()).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
  }

  @Test
  void retryAfterAsADateIsObeyed() {
    ZonedDateTime due = ZonedDateTime.now(ZoneOffset.UTC).plusSeconds(3).withNano(0);
    String date =
        DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US).format(due);
    server.on(
        "/",
        request ->
            server.requests().size() == 1
                ? Reply.status(503).header("Retry-After", date)
                : Reply.ok(
                    Instant.now().plusMillis(50).isBefore(due.toInstant()) ? "early" : "on time"));

    assertThat(app.call(JdkHttp.class, "get", server.url("/")).text()).isEqualTo("200 on time");
  }

  @Test
  void aRetryAfterBeyondTheLongestWaitEndsTheRetries() {
    server.on("/", Reply.status(503).header("Retry-After", "3600").body("closed"));

    assertThat(app.call(JdkHttp.class, "get", server.url("/")).text()).isEqualTo("503 closed");
    assertThat(server.requests()).hasSize(1);
  }

  @Test
  void theBudgetStopsARetryStorm() {
    server.on("/", Reply.status(503));
    long start = System.nanoTime();

    assertThat(app.repeat(30, JdkHttp.class, "get", server.url("/")))
        .extracting(Outcome::text)
        .containsOnly("503");

    // Ten retries are allowed in any ten seconds; without a budget there would be sixty.
    int periods =
        1 + (int) Duration.ofNanos(System.nanoTime() - start).dividedBy(Duration.ofSeconds(9));
    assertThat(server.requests()).hasSizeBetween(30 + 10, 30 + 10 * periods);
  }

  @Test
  void anOuterRuleDoesNotMultiplyTheRetriesOfAnInnerOne() {
    server.on("/", Reply.status(503));

    assertThat(app.call(Quotes.class, "latest", server.url("/")).thrown().message())
        .isEqualTo("no quote: 503");
    assertThat(server.requests()).hasSize(3);
  }

  @Test
  void anOuterRuleRetriesWhatTheInnerOneDidNot() {
    server.on("/", Reply.status(500), Reply.ok("42"));

    assertThat(app.call(Quotes.class, "latest", server.url("/")).text()).isEqualTo("200 42");
  }

  @ParameterizedTest
  @ValueSource(strings = {"get", "getAsync"})
  void aFailureThatOpensTheBreakerEndsTheRetriesWithThatFailure(String get) {
    server.on("/breaking", Reply.status(503).body("one"), Reply.status(503).body("two"));

    assertThat(app.call(JdkHttp.class, get, server.url("/breaking")).text()).isEqualTo("503 two");
    assertThat(server.requests()).hasSize(2);
  }

  @Test
  void cancellingTheFutureReachesTheAttemptInFlight() {
    server.on("/", Reply.status(503), Reply.hang());
    app.call(JdkHttp.class, "begin", server.url("/")).value();
    server.awaitRequests("/", 2);

    assertThat(app.call(JdkHttp.class, "cancel", server.url("/")).value()).isEqualTo(true);

    Eventually.until("the client has left", () -> server.inFlight("/") == 0);
    app.call(JdkHttp.class, "get", server.url("/later")).value();
    assertThat(server.requests("/")).hasSize(2);
  }

  @Test
  void cancellingTheFutureBetweenAttemptsStopsTheRetries() {
    String cancelled = server.url("/unhurried?cancelled");
    server.on("/unhurried", Reply.status(503), Reply.status(503), Reply.ok("ok"));
    app.call(JdkHttp.class, "begin", cancelled).value();
    server.awaitRequests("/unhurried", 1);
    app.call(JdkHttp.class, "cancel", cancelled).value();

    // This call waits as long and began later, so the cancelled one's retry was due before its end.
    app.call(JdkHttp.class, "getAsync", server.url("/unhurried")).value();

    assertThat(server.requests())
        .extracting(Request::target)
        .containsExactly("/unhurried?cancelled", "/unhurried", "/unhurried");
  }

  private Duration gapBetweenAttempts() {
    List<Request> requests = server.requests();
    return Duration.ofNanos(requests.get(1).nanoTime() - requests.get(0).nanoTime());
  }
}
