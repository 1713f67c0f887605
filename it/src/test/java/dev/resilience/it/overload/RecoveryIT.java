package dev.resilience.it.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.util.List;
import legacy.http.JdkHttp;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RecoveryIT {
  @AutoClose static final Server server = Server.start();

  @AutoClose
  static final App app =
      App.withRules(
              """
              policies:
                quick:
                  timeout: 30s
                  circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 100ms, permittedNumberOfCallsInHalfOpenState: 1}
              rules:
                - {name: checked, http: "%1$s/checked", policy: quick, circuitBreaker: {healthCheck: /health}}
                - {name: mistyped, http: "%1$s/mistyped", policy: quick, circuitBreaker: {healthCheck: /helth}}
                - {name: ramp, http: "%1$s/ramp", policy: quick, circuitBreaker: {rampUp: 1h}}
                - {name: short-ramp, http: "%1$s/short", policy: quick, circuitBreaker: {rampUp: 300ms}}
              """
                  .formatted(server.address()))
          .start();

  private static Outcome get(String path) {
    return app.call(JdkHttp.class, "get", server.url(path));
  }

  private static void open(String path) {
    server.on(path, Reply.status(503));
    get(path);
    get(path);
    server.on(path, Reply.ok("well"));
  }

  private static String guard(String rule) {
    return rule + " (" + server.address() + "): ";
  }

  @Test
  void theHealthCheckIsProbedInPlaceOfUsersCalls() {
    server.on("/health", Reply.status(503));
    open("/checked");
    Eventually.until(
        "the check has failed three times",
        () -> {
          assertThat(get("/checked").rejected()).isTrue();
          return server.requests("/health").size() >= 3;
        });
    assertThat(server.requests("/checked")).hasSize(2);

    server.on("/health", Reply.ok("up"));
    app.awaitLog(guard("checked") + "HALF_OPEN -> CLOSED");
    assertThat(get("/checked").text()).isEqualTo("200 well");
  }

  @Test
  void aCheckThatCannotTellDoesNotKeepTheBreakerOpen() {
    server.on("/helth", Reply.status(404));
    open("/mistyped");
    app.awaitLog("the health check gave HTTP 404");
    assertThat(get("/mistyped").text()).isEqualTo("200 well");
    app.awaitLog(guard("mistyped") + "HALF_OPEN -> CLOSED");
  }

  @Test
  void justAfterClosingFewCallsAreAdmitted() {
    open("/ramp");
    Eventually.until("a probe passes", () -> get("/ramp").returned());
    List<Outcome> outcomes = app.repeat(300, JdkHttp.class, "get", server.url("/ramp"));
    assertThat(outcomes.stream().filter(Outcome::returned).count()).isBetween(1L, 60L);
    app.awaitLog("rejected while ramping up");
  }

  @Test
  void afterTheRampEveryCallIsAdmitted() {
    open("/short");
    Eventually.passes(
        () ->
            assertThat(app.repeat(50, JdkHttp.class, "get", server.url("/short")))
                .allMatch(Outcome::returned));
  }
}
