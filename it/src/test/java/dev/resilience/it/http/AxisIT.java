package dev.resilience.it.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.rmi.RemoteException;
import java.util.List;
import legacy.http.Ask;
import legacy.http.AxisDriver;
import org.junit.jupiter.api.Test;

class AxisIT extends ClientSuite {
  {
    use(AxisDriver.class).libraries("axis:axis:1.4", "com.sun.mail:javax.mail:1.6.2");
  }

  @Override
  String api() {
    return "org.apache.axis.transport.http.HTTPSender.invoke";
  }

  @Override
  boolean canCancel() {
    return false;
  }

  /** Axis has a proxy only for the whole JVM. */
  @Override
  boolean canSend(Ask ask) {
    return !ask.method.equals("PUT") && ask.proxyPort == 0 && ask.ownProxyPort == 0;
  }

  @Test
  void aStubsSoapFaultsTripNothingAndItsRejectionIsARemoteException() {
    try (Server bank = Server.start()) {
      String url = bank.url("/breaker/soap");
      bank.on(
          "/breaker/soap",
          envelope(
              500,
              "<s:Fault><faultcode>s:Client</faultcode><faultstring>no funds</faultstring></s:Fault>"));
      for (int i = 0; i < 5; i++) {
        assertThat(app.call(AxisDriver.class, "call", url).thrown().toString())
            .contains("no funds");
      }
      bank.on("/breaker/soap", Reply.status(503).header("Connection", "close"));
      for (int i = 0; i < 2; i++) {
        assertThat(app.call(AxisDriver.class, "call", url).thrown().toString()).contains("503");
      }
      assertThat(app.call(AxisDriver.class, "call", url).thrown(RemoteException.class).toString())
          .contains("circuit is open");
      assertThat(bank.requests()).hasSize(7);
    }
  }

  @Test
  void aStubsCallIsSentAgainWholeAndItsTimeoutCoversTheBody() {
    Reply balance = envelope(200, "<r><balance>7</balance></r>");
    server.on(
        "/declared/soap", Reply.hangUp(), Reply.status(503).header("Connection", "close"), balance);
    assertThat(app.call(AxisDriver.class, "call", server.url("/declared/soap")).text())
        .isEqualTo("7");
    List<Request> sent = server.requests("/declared/soap");
    assertThat(sent)
        .hasSize(3)
        .allMatch(
            request ->
                request.body().contains("alice") && request.body().equals(sent.get(0).body()));

    server.on("/timeout/soap", envelope(200, "<r/>").stallMidBody(new Gate()));
    assertTimedOut(app.call(AxisDriver.class, "call", server.url("/timeout/soap")));
  }

  /** Axis follows a redirect only under SOAP 1.1. */
  @Test
  @Override
  void aRetryStartsFromTheAddressThatWasAskedFor() {
    server.on("/declared/old", Reply.status(307).header("Location", server.url("/declared/new")));
    server.on(
        "/declared/new",
        Reply.status(503).header("Connection", "close"),
        envelope(200, "<r><balance>7</balance></r>"));
    assertThat(app.call(AxisDriver.class, "call", server.url("/declared/old")).text())
        .isEqualTo("7");
    assertThat(server.requests("/declared/old")).hasSize(2);
    assertThat(server.requests("/declared/new")).hasSize(2);
  }

  @Override
  String moreRules() {
    return super.moreRules()
        + "- {name: declared, http: '127.0.0.1/declared/**', policy: retries, retry: {idempotent: true}}\n";
  }

  private static Reply envelope(int status, String body) {
    return HttpFrameworksIT.envelope(status, body).header("Connection", "close");
  }
}
