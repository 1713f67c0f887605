package dev.resilience.it.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Libraries;
import dev.resilience.it.harness.Postgres;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.WildFly;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A WAR with an EJB and two of the server's data sources, on WildFly and PostgreSQL. */
@EnabledIfSystemProperty(named = "wildfly", matches = "true")
class WildFlyIT {
  private static final String RULES =
      """
      rules:
        - {name: closed, inbound: "/**/closed.jsp", mode: forcedOpen}
        - name: teller
          method: [legacy.hosts.shop.Teller.quote, legacy.hosts.shop.Teller.transfer]
          retry: {idempotent: true, waitDuration: 1ms}
          fallback: [{value: spare}]
        - {name: small, jdbc: "*/small", circuitBreaker: {slidingWindowSize: 2, waitDurationInOpenState: 1h}}
        - {name: hurried, jdbc: "*/bank", when: {sql: "*hurried*"}, timeout: 500ms}
        - {name: bank, jdbc: "*/bank", timeout: 1m}
      """;
  private static final String TELLER = "legacy/hosts/shop/Teller.class";
  private static final String DATA_SOURCE =
      """
      <datasource jndi-name="java:/%s" pool-name="%<s">
        <connection-url>%s</connection-url>
        <driver>postgresql.jar</driver>
        <pool><max-pool-size>1</max-pool-size></pool>
        <timeout><blocking-timeout-millis>200</blocking-timeout-millis></timeout>
      </datasource>
      """;
  private static final String BEAN =
      """
      <ejb-jar xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0">
        <enterprise-beans><session>
          <ejb-name>Teller</ejb-name><local-bean/>
          <ejb-class>legacy.hosts.shop.Teller</ejb-class><session-type>Stateless</session-type>
        </session></enterprise-beans>
      </ejb-jar>
      """;
  private static final String PAGE =
      """
      <%@ page import="legacy.hosts.shop.Teller" session="false" %><%
        Teller teller = (Teller) new javax.naming.InitialContext().lookup("java:module/Teller");
        String step = request.getParameter("step");
        try {
          out.print(step.equals("quote") ? teller.quote()
              : step.equals("transfer") ? teller.transfer()
              : step.equals("transferInside") ? teller.transferInside()
              : step.equals("exhaust") ? String.join("|", Teller.exhaustPool())
              : teller.query(step));
        } catch (Exception e) {
          out.print("failed: " + e.getMessage());
        }
      %>""";

  private final HttpClient browser = HttpClient.newHttpClient();
  private int port;

  @ParameterizedTest
  @ValueSource(strings = {"MODULE_OPTS", "JAVA_OPTS"})
  void aWarIsProtectedAndItsTransactionsStayWhole(String variable) throws Exception {
    try (Postgres postgres = Postgres.start();
        Relay network = Relay.to(postgres.port());
        Jvm server = start(variable, postgres, network)) {
      Eventually.until("WildFly has started", () -> server.stdout().contains("WFLYSRV0025"));

      assertThat(get("closed.jsp").statusCode()).isEqualTo(503);
      assertThat(take("quote")).isEqualTo("quoted in run 3");

      assertThat(take("create table ledger (entry int); create sequence attempts"))
          .isEqualTo("done");
      assertThat(take("transferInside")).contains("failed", "the other bank is down");
      assertThat(take("select last_value from attempts")).as("attempts").isEqualTo("1");
      // Around the container's proxy, each attempt has a transaction of its own.
      assertThat(take("transfer")).isEqualTo("spare");
      assertThat(take("select last_value from attempts")).as("attempts").isEqualTo("4");
      assertThat(take("select count(*) from ledger")).isEqualTo("0");

      assertThat(take("select pg_sleep(600) as hurried")).contains("resilience: hurried");
      assertThat(take("select 7")).isEqualTo("7");

      network.silence();
      assertThat(take("select 1 as hurried")).contains("resilience: hurried");
      network.resume();
      assertThat(take("select 8")).isEqualTo("8");

      assertThat(take("exhaust").split("\\|", -1))
          .satisfiesExactly(
              first -> assertThat(first).contains("IJ000453"),
              second -> assertThat(second).contains("IJ000453"),
              third -> assertThat(third).contains("circuit is open"));
    }
  }

  private Jvm start(String variable, Postgres postgres, Relay network) throws Exception {
    Path base = WildFly.newServer();
    Files.writeString(base.resolve("rules.yml"), RULES);
    StringBuilder sources = new StringBuilder("<datasources>");
    for (String name : new String[] {"bank", "small"}) {
      postgres.createDatabase(name);
      sources.append(DATA_SOURCE.formatted(name, postgres.url(name, network.port())));
    }
    Path settings = base.resolve("configuration/standalone.xml");
    Files.writeString(settings, Files.readString(settings).replace("<datasources>", sources));
    Files.copy(
        Libraries.jars("org.postgresql:postgresql:42.7.7").get(0),
        base.resolve("deployments/postgresql.jar"));
    Files.copy(
        new Archive("bank.war")
            .text("WEB-INF/ejb-jar.xml", BEAN)
            .text("teller.jsp", PAGE)
            .text("closed.jsp", "open")
            .bytes(
                "WEB-INF/classes/" + TELLER,
                Files.readAllBytes(Build.applicationClasses().resolve(TELLER)))
            .write(),
        base.resolve("deployments/bank.war"));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    return WildFly.start(base, variable, port);
  }

  private String take(String step) throws IOException, InterruptedException {
    return get("teller.jsp?step=" + URLEncoder.encode(step, UTF_8)).body();
  }

  private HttpResponse<String> get(String page) throws IOException, InterruptedException {
    URI url = URI.create("http://127.0.0.1:" + port + "/bank/" + page);
    return browser.send(
        HttpRequest.newBuilder(url).timeout(Eventually.PATIENCE).build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
