package dev.resilience.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Postgres;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import legacy.consumers.ActiveMq;
import legacy.consumers.Consumers;
import legacy.http.JdkHttp;
import legacy.http.Soap;
import legacy.jdbc.Sql;
import legacy.redis.Shop;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Runs the rules files of docs/recipes.md as they stand. A hosts file leads their names to
 * loopback.
 */
class RecipesIT {
  private static final Path PAGE = Path.of("../docs/recipes.md");
  private static final String HOSTS =
      "127.0.0.1 localhost api.partner.example db.internal payments.internal archive.internal bank.internal\n";

  @AutoClose final Server server = Server.start();

  private static Launch recipe(String title) throws IOException {
    Matcher rules =
        Pattern.compile("(?s)## " + title + "\n.*?```yaml\n(.*?)```")
            .matcher(Files.readString(PAGE));
    assertThat(rules.find()).as("the page has the recipe %s", title).isTrue();
    // The application with the cache knows its server only by this address.
    return App.withRules(rules.group(1).replace("cache.internal", "127.0.0.1"))
        .file("hosts", HOSTS)
        .flags("-Djdk.net.hosts.file=hosts");
  }

  private String url(String host, String path) {
    return "http://" + host + ":" + server.port() + path;
  }

  @Test
  void aPartnerThatHangsHoldsFewThreadsAndItsLastAnswerServes() throws IOException {
    String prices = url("api.partner.example", "/prices");
    try (App app = recipe("A slow partner API").start()) {
      server.on("/prices", Reply.ok("7 euros"));
      Eventually.until(
          "the first call is in time", () -> app.call(JdkHttp.class, "get", prices).returned());
      server.on("/prices", Reply.hang());

      assertThat(app.startMany(30, JdkHttp.class, "get", prices))
          .map(call -> call.await().text())
          .containsOnly("200 7 euros");

      assertThat(server.peakConcurrency()).isLessThanOrEqualTo(20);
      app.awaitLog("partner", "CLOSED -> OPEN");
      app.call(JdkHttp.class, "post", prices, "order").thrown(IOException.class);
    }
  }

  @Test
  void aDeadlockIsRetriedAndARestartOfTheDatabaseIsOutlasted() throws IOException {
    String deadlocksTwice =
        """
        create sequence attempts;
        create function book() returns void language plpgsql as $$ begin
          if nextval('attempts') < 3 then raise using errcode = 'deadlock_detected'; end if;
        end $$""";
    try (Postgres postgres = Postgres.start();
        App app = recipe("A flaky database").jars("org.postgresql:postgresql:42.7.7").start()) {
      postgres.createDatabase("orders");
      String url = postgres.url("orders").replace("127.0.0.1", "db.internal");
      app.call(Sql.class, "execute", url, deadlocksTwice).value();
      app.call(Sql.class, "execute", url, "select book()").value();

      postgres.down();
      Eventually.until(
          "calls fail at once", () -> app.call(Sql.class, "execute", url, "select 1").rejected());
      postgres.up();
      Eventually.until(
          "calls pass again", () -> app.call(Sql.class, "execute", url, "select 1").returned());
    }
  }

  @Test
  void theDatabaseServesWhileTheCacheIsDown() throws IOException {
    try (Redis redis = new Redis(List.of());
        App app =
            recipe("A cache that may be down")
                .libraries(
                    "org.springframework.data:spring-data-redis:2.7.18",
                    "redis.clients:jedis:3.10.0",
                    "io.lettuce:lettuce-core:6.1.10.RELEASE")
                .jars("h2")
                .start()) {
      app.call(Shop.class, "open", "Jedis", redis.port()).value();
      Eventually.until("a price is cached", () -> app.call(Shop.class, "price", 1).returned());

      redis.stop();

      assertThat(app.repeat(12, Shop.class, "price", 1)).map(Outcome::number).containsOnly(10);
      app.awaitLog("price-cache", "CLOSED -> OPEN");
      app.call(Shop.class, "change", 1, 20).thrown();
      assertThat(app.call(Shop.class, "price", 1).number()).isEqualTo(20);
    }
  }

  @Test
  void aConsumerWaitsThroughAnOutageAndLosesNoMessage() throws IOException {
    List<String> messages = IntStream.range(0, 20).mapToObj(n -> "m" + n).toList();
    List<String> paid = new CopyOnWriteArrayList<>();
    String[] libraries = {
      "org.apache.activemq:activemq-broker:5.16.7", "org.slf4j:slf4j-nop:1.7.36"
    };
    server.on("/pay", Reply.status(503));
    try (App broker = App.plain().libraries(libraries).start();
        App app =
            recipe("A message consumer")
                .libraries(libraries)
                .libraries(
                    "org.springframework:spring-jms:5.3.31",
                    "org.springframework:spring-context:5.3.31")
                .jars("okhttp314")
                .flags(
                    "-Dclient=legacy.consumers.JmsClient",
                    "-Dbroker=127.0.0.1:" + broker.call(ActiveMq.class, "start").text())
                .start()) {
      app.call(Consumers.class, "send", "payments", new ArrayList<>(messages)).value();
      app.call(
              Consumers.class,
              "start",
              "payments",
              "spring",
              url("payments.internal", "/pay"),
              "blocking")
          .value();
      app.awaitLog("payments", "waits for the circuit");

      server.on(
          "/pay",
          request -> {
            paid.add(request.header("Message"));
            return Reply.ok("paid");
          });

      Eventually.passes(() -> assertThat(paid).containsExactlyInAnyOrderElementsOf(messages));
      assertThat(app.call(Consumers.class, "failures", "payments").texts()).hasSize(4);
      app.call(Consumers.class, "stop", "payments").value();
    }
  }

  @Test
  void aBatchJobsCallOutlastsAnOutage() throws IOException {
    String page = url("archive.internal", "/page");
    try (App app = recipe("A nightly batch").start()) {
      server.on("/page", Reply.status(503));
      Running call = app.start(JdkHttp.class, "get", page);
      server.awaitRequests("/page", 6); // That is more than its retries.

      server.on("/page", Reply.ok("rows"));

      assertThat(call.await().text()).isEqualTo("200 rows");
    }
  }

  @Test
  void aSoapReadIsRetriedAWriteIsNotAndAFaultOpensNothing() throws IOException {
    try (App app = recipe("A SOAP service").jars("jaxws").start()) {
      server.on(
          "/soap",
          Reply.status(503),
          Reply.status(503),
          envelope(200, "<balance xmlns='urn:bank'/>"));
      soap(app, "transfer").thrown();
      assertThat(soap(app, "getBalance").value()).isEqualTo(true);
      assertThat(server.requests())
          .map(RecipesIT::operation)
          .containsExactly("transfer", "getBalance", "getBalance");

      server.on(
          "/soap",
          envelope(
              500,
              "<s:Fault><faultcode>s:Client</faultcode><faultstring>no funds</faultstring></s:Fault>"));
      for (int i = 0; i < 12; i++) {
        assertThat(soap(app, "transfer").thrown().message()).contains("no funds");
      }
    }
  }

  private Outcome soap(App app, String operation) {
    return app.call(Soap.class, "call", url("bank.internal", "/soap"), operation, "web");
  }

  private static String operation(Request request) {
    return request.header("SOAPAction").replaceAll(".*/|\"$", "");
  }

  private static Reply envelope(int status, String body) {
    return Reply.status(status)
        .header("Content-Type", "text/xml; charset=utf-8")
        .body(
            "<s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/'><s:Body>%s</s:Body></s:Envelope>"
                .formatted(body));
  }
}
