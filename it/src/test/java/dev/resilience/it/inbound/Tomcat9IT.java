package dev.resilience.it.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import java.io.IOException;
import legacy.hosts.containers.Catalina;
import org.junit.jupiter.api.Test;

class Tomcat9IT extends ContainerSuite {
  private App app;

  @Override
  void start(Launch launch) throws IOException {
    app = WebApplication.withTomcat(launch, "tomcat9");
    jvm = app;
    port = WebApplication.inTomcat(app, "javax");
  }

  @Test
  void aRedeployedApplicationIsCollected() throws IOException {
    assertThat(get("/bare/closed").status()).isEqualTo(503);
    assertThat(get("/patient?do=dispatchAtOnce").status()).isEqualTo(200);
    app.call(Catalina.class, "undeploy").value();
    app.call(Catalina.class, "deploy", WebApplication.write("javax").toString()).value();

    assertThat(get("/exact").status()).isEqualTo(503);
    Eventually.passes(() -> assertThat(app.call(Catalina.class, "liveLoaders").number()).isOne());
  }

  @Test
  void nothingIsLoadedOrWovenUntilAReloadBringsAnInboundRule() throws IOException {
    try (App idle =
        WebApplication.withTomcat(
            App.withRules("rules: [{name: outgoing, http: '*'}]").flags("-verbose:class"),
            "tomcat9")) {
      int idlePort = WebApplication.inTomcat(idle, "javax");
      assertThat(Visit.of(idlePort, "GET /shop/a").status()).isEqualTo(200);
      // The one class is the entry in the list of clients, which says that no rule needs it.
      assertThat(idle.stdout().lines().filter(line -> line.contains("clients.servlet")))
          .singleElement()
          .asString()
          .contains("clients.servlet.Servlets ");
      assertThat(idle.logLines("woven", "ApplicationFilterChain")).isEmpty();

      idle.rewriteRules("rules: [{name: all, inbound: /**, mode: forcedOpen}]");

      idle.awaitLog("woven", "ApplicationFilterChain");
      Eventually.passes(
          () -> assertThat(Visit.of(idlePort, "GET /shop/a").status()).isEqualTo(503));
    }
  }
}
