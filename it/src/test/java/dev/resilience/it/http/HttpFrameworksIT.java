package dev.resilience.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import legacy.http.Frameworks;
import legacy.http.Soap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpFrameworksIT {
  @AutoClose
  static final App app =
      App.withRules(
              """
              rules:
                - name: balance
                  http: 127.0.0.1/soap
                  when: {header: {SOAPAction: "*getBalance*"}}
                  retry: {waitDuration: 1ms, idempotent: true}
                - {name: batch, http: 127.0.0.1/soap, when: {thread: "batch-*"}, mode: forcedOpen}
                - name: all
                  http: "*"
                  retry: {waitDuration: 1ms}
                  circuitBreaker: {slidingWindowSize: 6, minimumNumberOfCalls: 6, waitDurationInOpenState: 1h}
              """)
          .jars("http-frameworks", "apache45", "okhttp314", "jaxws")
          .start();

  @AutoClose final Server server = Server.start();

  @ParameterizedTest
  @ValueSource(strings = {"restTemplate", "restTemplateOnApache", "feign", "retrofit"})
  void eachCallCountsOnceAndOnlyTheReadIsRetried(String library) {
    server.on(
        "/order",
        Reply.status(503),
        Reply.ok("read"),
        Reply.ok("written"),
        Reply.status(503),
        Reply.status(500));
    assertThat(call(library, false).text()).isEqualTo("read");
    assertThat(call(library, true).text()).isEqualTo("written");
    assertThat(call(library, true).thrown().message()).contains("503");
    assertThat(call(library, true).thrown().message()).contains("500");
    assertThat(call(library, false).thrown().message()).contains("500");
    app.awaitLog(server.address(), "CLOSED -> OPEN, 4 of 6 calls failed");
    assertThat(call(library, true).thrown().message()).contains("circuit is open");
    assertThat(server.requests())
        .extracting(Request::method)
        .containsExactly("GET", "GET", "POST", "POST", "POST", "GET");
  }

  @Test
  void feignsOwnRetriesShareTheRulesAttempts() {
    String base = server.url("");
    server.on("/order", Reply.status(503).header("Retry-After", "0"));
    assertThat(app.call(Frameworks.class, "feignRetrying", base, base, false).thrown().type())
        .isEqualTo("feign.RetryableException");
    assertThat(server.requests()).hasSize(3);

    // The rule does not retry a POST, so here each attempt is Feign's.
    try (Server other = Server.start()) {
      other.on("/order", Reply.status(503).header("Retry-After", "0"));
      app.call(Frameworks.class, "feignRetrying", other.url(""), other.url(""), true).thrown();
      assertThat(other.requests()).hasSize(3);
    }
  }

  @Test
  void feignsStreamedWriteWithAKeyIsSentAgainWhole() {
    server.on("/order", Reply.status(502), Reply.ok("stored"));
    assertThat(app.call(Frameworks.class, "feignWithKey", server.url("")).text())
        .isEqualTo("stored");
    assertThat(server.requests()).extracting(Request::body).containsExactly("pay", "pay");
  }

  @Test
  void feignStillRetriesOnAnotherServerBehindABalancer() {
    try (Server next = Server.start()) {
      server.on("/order", Reply.status(503).header("Retry-After", "0"));
      assertThat(
              app.call(Frameworks.class, "feignRetrying", server.url(""), next.url(""), false)
                  .text())
          .isEqualTo("ok");
      assertThat(server.requests()).hasSize(3);
    }
  }

  private Outcome call(String library, boolean post) {
    return app.call(Frameworks.class, library, server.url(""), post);
  }

  @Test
  void soapFaultsTripNothingWhereRealFailuresDo() {
    server.on(
        "/soap",
        envelope(
            500,
            "<s:Fault><faultcode>s:Client</faultcode><faultstring>no funds</faultstring></s:Fault>"));
    for (int i = 0; i < 8; i++) {
      assertThat(soap("transfer", "web").thrown().type()).endsWith("SOAPFaultException");
    }
    server.on("/soap", Reply.status(500).header("Content-Type", "text/html"));
    for (int i = 0; i < 3; i++) {
      soap("transfer", "web").thrown();
    }
    app.awaitLog(server.address(), "CLOSED -> OPEN, 3 of 6 calls failed");
    assertThat(soap("transfer", "web").thrown().toString()).contains("circuit is open");
    assertThat(server.requests()).hasSize(11);
  }

  @Test
  void oneSoapOperationAndOneThreadHaveRulesOfTheirOwn() {
    server.on(
        "/soap",
        Reply.status(503),
        Reply.status(503),
        envelope(200, "<balance xmlns='urn:bank'/>"));
    soap("transfer", "web").thrown();
    assertThat(soap("getBalance", "web").value()).isEqualTo(true);
    assertThat(soap("transfer", "batch-1").thrown().toString())
        .contains("batch (", "rejected the call");
    assertThat(server.requests())
        .extracting(request -> request.header("SOAPAction"))
        .containsExactly(
            "\"urn:bank/transfer\"", "\"urn:bank/getBalance\"", "\"urn:bank/getBalance\"");
    assertThat(server.requests().get(2).body())
        .contains("getBalance")
        .isEqualTo(server.requests().get(1).body());
  }

  private Outcome soap(String operation, String thread) {
    return app.call(Soap.class, "call", server.url("/soap"), operation, thread);
  }

  static Reply envelope(int status, String body) {
    return Reply.status(status)
        .header("Content-Type", "text/xml; charset=utf-8")
        .body(
            "<s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/'><s:Body>"
                + body
                + "</s:Body></s:Envelope>");
  }
}
