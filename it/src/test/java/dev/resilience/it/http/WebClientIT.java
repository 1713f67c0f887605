package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import dev.resilience.it.harness.Tunnel;
import legacy.http.Ask;
import legacy.http.WebClientDriver;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class WebClientIT {
  @Nested
  class Spring5 extends ClientCore {
    {
      use(WebClientDriver.class, "webflux5");
    }
  }

  @Nested
  class Spring6 extends ClientSuite {
    {
      use(WebClientDriver.class, "webflux6");
    }

    @Override
    String api() {
      return "org.springframework.web.reactive.function.client.ExchangeFunction.exchange";
    }

    @Override
    boolean canBuffer() {
      return false;
    }

    @Override
    boolean hasBoundedPool() {
      return true;
    }

    @Test
    void hangsThatReactorsTimeoutCancelsOpenTheBreaker() {
      assertTimeoutsThatCancelOpenTheBreaker();
    }

    @Test
    void bodiesThatHangUntilReactorsTimeoutOpenTheBreaker() {
      assertGivingUpOpensTheBreaker(hangingBody(), Ask::get, "body that stopped");
    }

    /** Reactor Netty sends nothing again once its headers are out. */
    @Test
    @Override
    void shadowRulesAndRulesWithoutRetryLeaveTheClientsResendsAlone() {
      for (String path :
          java.util.List.of("/unguarded/resend", "/shadow/resend", "/measured/resend")) {
        try (Server fresh = Server.start()) {
          send(get(fresh.url("/unguarded/pooled")));
          fresh.on(path, Reply.hangUp(), Reply.ok("again"));
          send(get(fresh.url(path))).thrown(java.io.IOException.class);
          assertThat(fresh.requests(path)).hasSize(1);
        }
      }
    }

    /**
     * A connector has one proxy, so each proxy needs a client of its own. It tunnels plain HTTP
     * too.
     */
    @Test
    @Override
    void lastGoodNeverGivesTheAnswerFromOneProxyToACallThroughAnother() {
      try (Tunnel alices = Tunnel.to(server.port());
          Tunnel bobs = Tunnel.to(server.port())) {
        server.on("/last/proxied", Reply.ok("alice"), Reply.status(500));
        assertThat(text(get(server.url("/last/proxied")).proxy(alices.port())))
            .isEqualTo("200 alice");
        assertThat(text(get(server.url("/last/proxied")).proxy(bobs.port()))).isEqualTo("500");
      }
    }

    /** It tunnels plain HTTP too. */
    @Test
    @Override
    void throughAProxyTheRuleIsTheTargets() {
      try (Tunnel tunnel = Tunnel.to(server.port())) {
        server.on(
            "/retry/tunnelled",
            Reply.status(503).header("Connection", "close"),
            Reply.ok("tunnelled"));
        assertThat(text(get(server.url("/retry/tunnelled")).proxy(tunnel.port())))
            .isEqualTo("200 tunnelled");
        assertThat(tunnel.acceptedConnections()).isEqualTo(2);
      }
    }
  }
}
