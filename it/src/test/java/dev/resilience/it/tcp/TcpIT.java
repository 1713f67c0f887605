package dev.resilience.it.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Postgres;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import dev.resilience.it.ops.Cli;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import legacy.tcp.Jobs;
import legacy.tcp.Mainframe;
import legacy.tcp.Reports;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TcpIT {
  private static final String ADMIN = "admin: {port: 0}\n";

  @AutoClose
  private static final App app =
      App.withRules(ADMIN + "rules: [{name: first, tcp: '*'}]")
          .jars("jdbc-drivers", "webflux5")
          .libraries("redis.clients:jedis:3.10.0", "commons-net:commons-net:3.11.1")
          .start();

  @AutoClose private final LineServer server = new LineServer();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReplyThatDoesNotComeEndsInATimeoutAndAClosedSocket(boolean overChannel) {
    app.call(Mainframe.class, "open", server.port(), overChannel).value();
    assertThat(app.call(Mainframe.class, "ask", server.port(), "one").text()).isEqualTo("one");
    String rule = "idle-" + server.port();
    use("{name: %s, tcp: '%s', idleTimeout: 200ms}".formatted(rule, server.target()));
    server.freeze();

    assertThat(
            app.call(Mainframe.class, "ask", server.port(), "two")
                .thrown(SocketTimeoutException.class)
                .message())
        .contains(rule + " (" + server.target() + ")", "idle timeout of 200ms");
    assertThat(app.call(Mainframe.class, "isClosed", server.port()).value()).isEqualTo(true);
    assertThat(metric("timeouts", rule)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 25})
  void theSocketsOfOtherJdksAreBoundedTooUnderARuleThatNamesTheAddress(int jdk) {
    String rules = "rules: [{name: idle, tcp: '127.0.0.1:%d', idleTimeout: 200ms}]";
    try (App other = App.withRules(rules.formatted(server.port())).jdk(jdk).start()) {
      server.freeze();

      assertThat(
              other
                  .call(Mainframe.class, "askOnce", server.port(), "GET / HTTP/1.0")
                  .thrown(SocketTimeoutException.class)
                  .message())
          .contains("idle timeout of 200ms");
      assertThat(Cli.in(other.folder(), "discover", other.pid()).succeeded())
          .containsPattern(server.target() + " +http +idle +0 +1 +1 +16B");
    }
  }

  @Test
  void aThreadThatOnlyReadsMayWaitForAsLongAsItLikes() throws InterruptedException {
    use("{name: reader, tcp: '%s', idleTimeout: 50ms}".formatted(server.target()));
    app.call(Mainframe.class, "open", server.port(), false).value();
    server.freeze();
    Running reading = app.start(Mainframe.class, "askAndReadElsewhere", server.port(), "late");
    Thread.sleep(400); // The silence is the test's input, and lasts for several idle timeouts.
    server.thaw();

    assertThat(reading.await().text()).isEqualTo("late");
  }

  @Test
  void aShadowRuleCountsASilenceAndLetsTheReplyCome() {
    use("{name: trial, tcp: '%s', mode: shadow, idleTimeout: 50ms}".formatted(server.target()));
    server.freeze();
    Running asking = app.start(Mainframe.class, "askOnce", server.port(), "late");
    Eventually.until("the silence is counted", () -> metric("timeouts", "trial") == 1);
    server.thaw();

    assertThat(asking.await().text()).isEqualTo("late");
  }

  @Test
  void aFrozenServersBreakerStaysOpenUntilAProbeGetsAReply() {
    use(
        "{name: frozen, tcp: '%s', idleTimeout: 100ms, circuitBreaker: {slidingWindowSize: 4,"
                .formatted(server.target())
            + " failureRateThreshold: 75%, waitDurationInOpenState: 100ms,"
            + " permittedNumberOfCallsInHalfOpenState: 1}}");
    server.freeze();
    askUntilLogged("HALF_OPEN -> OPEN");
    assertThat(app.logLines("frozen (", "-> CLOSED")).isEmpty();
    assertThat(Cli.in(app.folder(), "status", app.pid()).succeeded())
        .doesNotContain("last: a failure");

    server.thaw();
    askUntilLogged("HALF_OPEN -> CLOSED");
  }

  private void askUntilLogged(String transition) {
    Eventually.until(
        transition,
        () -> {
          app.call(Mainframe.class, "askOnce", server.port(), "one");
          return !app.logLines(server.target(), transition).isEmpty();
        });
  }

  @Test
  void aProbeThatAwaitsNoReplyClosesTheBreakerByItsConnect() {
    use(
        "{name: mute, tcp: '%s', idleTimeout: 100ms, circuitBreaker: {slidingWindowSize: 2,"
                .formatted(server.target())
            + " waitDurationInOpenState: 100ms, permittedNumberOfCallsInHalfOpenState: 1}}");
    server.freeze();
    askUntilLogged("CLOSED -> OPEN");
    server.thaw();
    Eventually.until(
        "a probe connects",
        () -> app.call(Mainframe.class, "open", server.port(), false).returned());

    assertThat(app.awaitLog("mute (", "-> CLOSED")).contains("1 of 1 probes succeeded");
  }

  @Test
  void rareSilencesAmongTheRepliesOfAKeptConnectionOpenNoBreaker() {
    use(
        "{name: kept, tcp: '%s', idleTimeout: 400ms, circuitBreaker: {slidingWindowSize: 4}}"
            .formatted(server.target()));
    for (int round = 0; round < 3; round++) {
      app.call(Mainframe.class, "open", server.port(), false).value();
      app.repeat(4, Mainframe.class, "ask", server.port(), "answered");
      server.freeze();
      app.call(Mainframe.class, "ask", server.port(), "lost").thrown(SocketTimeoutException.class);
      server.thaw();
    }
    app.call(Mainframe.class, "open", server.port(), false).value();

    assertThat(app.logLines("kept (", "-> OPEN")).isEmpty();
  }

  @Test
  void theWaitForAnFtpServersGreetingIsBounded() {
    use("{name: greeting, tcp: '%s', idleTimeout: 100ms}".formatted(server.target()));

    app.call(Reports.class, "download", "ftp://" + server.target() + "/file")
        .thrown(IOException.class);
    assertThat(app.call(Reports.class, "connectByFtp", server.port()).returned()).isFalse();
    assertThat(metric("timeouts", "greeting")).isEqualTo(2);
  }

  @Test
  void anFtpServersTransfersAreNoTargetsOfTheirOwn() throws IOException {
    use("{name: files, tcp: '*'}");
    try (FtpServer ftp = new FtpServer()) {
      String url = "ftp://" + ftp.target() + "/file";
      assertThat(app.call(Reports.class, "download", url).text()).isEqualTo("content");

      assertThat(Cli.in(app.folder(), "discover", app.pid()).succeeded())
          .containsPattern(ftp.target() + " +ftp +files +\\d +2 +2 ");
    }
  }

  @Test
  void anOlderConnectionIsLeftToTheRuleOfItsOwnKind() throws IOException {
    try (Redis redis = new Redis()) {
      use("{name: before, tcp: '*'}");
      app.call(Jobs.class, "connect", redis.port(), Redis.PASSWORD).value();
      use(
          "{name: cache, redis: '*'}, {name: below, tcp: '127.0.0.1:%d', idleTimeout: 100ms}"
              .formatted(redis.port()));

      assertThat(app.call(Jobs.class, "awaitJob").value()).isEqualTo(false);
    }
  }

  @Test
  void aConnectThatHangsEndsInATimeout() throws IOException {
    try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      use("{name: connects, tcp: '*', timeout: 300ms}");

      assertThat(
              app.call(Mainframe.class, "connectUntilOneHangs", deaf.getLocalPort())
                  .thrown(SocketTimeoutException.class)
                  .message())
          .contains("timeout of 300ms");
    }
  }

  @Test
  void onlyBlockingSocketsOutsideOtherKindsOfCallAreRejected() {
    try (Server guarded = Server.start();
        Server exempt = Server.start()) {
      guarded.on("/", Reply.ok("guarded"));
      exempt.on("/", Reply.ok("exempt"));
      use(
          """
          {name: none, tcp: '*', mode: forcedOpen},
          {name: web, http: '%s'},
          {name: exempt, http: '%s', mode: 'off'},
          {name: code, method: legacy.tcp.Mainframe.askOnce}"""
              .formatted(guarded.address(), exempt.address()));

      assertThat(
              app.call(Mainframe.class, "askOnce", server.port(), "one")
                  .thrown(ConnectException.class)
                  .message())
          .contains("none (" + server.target() + ") rejected the call");
      assertThat(server.acceptedConnections()).isZero();
      assertThat(app.call(Mainframe.class, "poll", server.port(), "one").number()).isPositive();
      assertThat(app.call(Mainframe.class, "askAsynchronously", server.port(), "one").number())
          .isPositive();
      assertThat(Cli.in(app.folder(), "discover", app.pid()).succeeded())
          .contains("called by legacy.tcp.Mainframe.askAsynchronously")
          .contains("also called without blocking, which the rule none does not guard");
      assertThat(app.call(Reports.class, "download", guarded.url("/")).text()).isEqualTo("guarded");
      assertThat(app.call(Reports.class, "download", exempt.url("/")).text()).isEqualTo("exempt");
    }
  }

  @Test
  void theAgentsOwnSocketsAreNeverRejected() {
    try (Server source = Server.start()) {
      String rules = "rules: [{name: %s, tcp: '%s', mode: forcedOpen}]";
      source.on("/rules.yml", Reply.ok(rules.formatted("first", source.address())));
      try (App fetching = App.plain().agent(source.url("/rules.yml")).start()) {
        source.on("/rules.yml", Reply.ok(rules.formatted("later", source.address())));

        assertThat(fetching.awaitLog("later: ")).contains("forced");
      }
    }
  }

  @Test
  void aDriversCancelIsNeverRejected() {
    try (Postgres database = Postgres.start()) {
      use("{name: open, tcp: '*'}");
      app.call(Reports.class, "connect", database.url("postgres")).value();
      use("{name: open, tcp: '*', mode: forcedOpen}");
      Running query = app.start(Reports.class, "execute", "select pg_sleep(600)");

      // The driver sends one cancel for each execution, and the server drops one that is early.
      Eventually.until("the query runs", () -> isSleeping(database));
      app.call(Reports.class, "cancel").value();
      assertThat(query.await().thrown(SQLException.class).sqlState()).isEqualTo("57014");
      assertThat(app.call(Reports.class, "connect", database.url("postgres")).returned()).isFalse();
    }
  }

  private static boolean isSleeping(Postgres database) throws SQLException {
    try (Connection connection = DriverManager.getConnection(database.url("postgres"));
        Statement statement = connection.createStatement()) {
      return statement
          .executeQuery("select 1 from pg_stat_activity where wait_event = 'PgSleep'")
          .next();
    }
  }

  private static void use(String rules) {
    int before = app.logLines("reloaded ").size();
    app.rewriteRules(ADMIN + "rules: [" + rules.replace('\n', ' ') + "]");
    app.awaitLogLines(before + 1, "reloaded ");
  }

  /** Adds up the samples of one rule whose lines contain the word. */
  private static double metric(String word, String rule) {
    String address = app.awaitLog("dashboard at http://").replaceFirst(".*(http://[^/]+).*", "$1");
    try (InputStream page = URI.create(address + "/metrics").toURL().openStream()) {
      return new String(page.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> line.contains(word) && line.contains("=\"" + rule + "\""))
          .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
          .sum();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
