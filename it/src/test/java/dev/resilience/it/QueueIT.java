package dev.resilience.it;

import static dev.resilience.it.QueueFiles.awaitEmpty;
import static dev.resilience.it.QueueFiles.bodies;
import static dev.resilience.it.QueueFiles.reasons;
import static dev.resilience.it.QueueFiles.setAside;
import static dev.resilience.it.QueueFiles.waiting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Needs;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import legacy.http.JdkHttp;
import legacy.queue.Till;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each rule has a path and a directory of its own name. */
class QueueIT {
  private static final String QUEUED = "202 queue";

  @AutoClose static final Server server = Server.start();
  @AutoClose static final Server secure = Server.startHttps();
  @AutoClose static final App app = App.withRules(rules("enforce")).trustingTestKey().start();

  private static String rules(String mode) {
    StringBuilder rules = new StringBuilder("rules:\n");
    String rule =
        "  - {name: %1$s, http: 'POST,PUT,PATCH 127.0.0.1/%1$s', fallback: [{queue: {directory: %1$s%2$s}}%3$s]%4$s}\n";
    for (String name :
        "order join late busy conditional unknown refused flaky sick damaged private undeliverable tls async disk listed classic"
            .split(" ", -1)) {
      rules.append(rule.formatted(name, "", "", ""));
    }
    return rules
        + rule.formatted("full", ", maxEntries: 2", ", {response: {status: 200}}", "")
        + rule.formatted("single", ", maxEntries: 1", ", {response: {status: 200}}", "")
        + rule.formatted("old", ", maxAge: 1ms", "", "")
        + rule.formatted("declared", "", "", ", retry: {maxAttempts: 1, idempotent: true}")
        + rule.formatted("hung", "", "", ", timeout: 2s")
        + "  - {name: loop, http: 'GET,POST 127.0.0.1/loop', fallback: [{queue: {directory: loop}}]}\n"
        + rule.formatted("mode", "", "", ", mode: " + mode);
  }

  @BeforeEach
  void theTargetIsDown() {
    server.down();
  }

  private static Path queue(String name) {
    return app.folder().resolve(name);
  }

  private static Outcome send(String how, String name, String body) {
    return app.call(Till.class, how, server.url("/" + name), body);
  }

  private static void enqueue(String how, String name, String... bodies) {
    for (String body : bodies) {
      assertThat(send(how, name, body).text()).isEqualTo(QUEUED);
    }
  }

  private static List<String> delivered(String name) {
    awaitEmpty(queue(name));
    return bodies(server, "/" + name);
  }

  private static String command(String... arguments) {
    List<String> all = new ArrayList<>(List.of("-jar", Build.agentJar().toString(), "queue"));
    all.addAll(List.of(arguments));
    try (Jvm jvm = App.plain().run(all.toArray(String[]::new))) {
      return jvm.awaitExit() + " " + jvm.stdout() + jvm.log();
    }
  }

  @Test
  void writesAreDeliveredWholeAndInOrderWhenTheTargetRecovers() {
    enqueue("post", "order", "1", "2");
    assertThat(app.call(Till.class, "patch", server.url("/order?q=a%20b"), "drei €").text())
        .isEqualTo(QUEUED);
    server.up();

    assertThat(delivered("order")).containsExactly("1", "2", "drei €");
    Request last = server.requests("/order").get(2);
    assertThat(
            List.of(
                last.method(), last.target(), last.header("Authorization"), last.header("Host")))
        .containsExactly("PATCH", "/order?q=a%20b", "Bearer s3cret", server.address());
    assertThat(send("post", "order", "4").text()).isEqualTo("200");
  }

  @Test
  void aNewWriteJoinsTheBacklogAlthoughTheTargetIsUp() {
    Gate gate = new Gate();
    server.on("/join", Reply.ok("").after(gate));
    enqueue("post", "join", "1");
    server.up();
    server.awaitRequests("/join", 1);

    enqueue("post", "join", "2");
    assertThat(
            app.call(JdkHttp.class, "putStream", server.url("/join"), "once")
                .thrown(IOException.class)
                .message())
        .contains("may not overtake");
    gate.open();
    assertThat(delivered("join")).containsExactly("1", "2");
  }

  @Test
  void aWriteThatAFullQueueCannotTakeFailsAndReachesNoOtherFallback() {
    enqueue("post", "full", "1", "2");

    assertThat(send("post", "full", "3").rejected()).isTrue();
    app.awaitLog("full", "not queued", "maxEntries");
    server.up();
    assertThat(delivered("full")).containsExactly("1", "2");
  }

  @Test
  void aWriteThatMayHaveArrivedIsQueuedOnlyIfItIsSafeToRepeat() {
    server.on("/unknown", Reply.reset(), Reply.status(503), Reply.status(503), Reply.ok(""));
    server.up();

    send("post", "unknown", "reset").thrown(IOException.class);
    assertThat(send("post", "unknown", "503").text()).isEqualTo("503");
    enqueue("keyed", "unknown", "keyed");
    assertThat(delivered("unknown")).containsExactly("reset", "503", "keyed", "keyed");
  }

  @Test
  void aPutThatMayStillBeRunningIsNeitherQueuedNorDeliveredAgain() {
    server.on(
        "/late",
        Reply.status(504),
        Reply.status(503),
        Reply.status(503),
        Reply.status(502),
        Reply.ok(""));
    server.up();

    assertThat(send("put", "late", "v1").text()).isEqualTo("504");
    enqueue("put", "late", "v2");
    assertThat(delivered("late")).containsExactly("v1", "v2", "v2", "v2");
    assertThat(reasons(queue("late"))).containsExactly("uncertain");
    app.awaitLog("ERROR", "late", "set aside", "HTTP 502");
  }

  @ParameterizedTest
  @CsvSource({"putIfMatch, conditional", "put, declared"})
  void aPutWhoseLateArrivalIsHarmlessIsQueuedAndDeliveredAgain(String how, String name) {
    server.on("/" + name, Reply.status(504), Reply.reset(), Reply.ok(""));
    server.up();

    enqueue(how, name, "v1");
    assertThat(delivered(name)).containsExactly("v1", "v1", "v1");
    assertThat(setAside(queue(name))).isEmpty();
  }

  @Test
  void aKeyedRequestThatTheTargetIsStillWorkingOnKeepsItsPlace() {
    server.on("/busy", Reply.status(504), Reply.status(409), Reply.ok(""), Reply.status(409));
    enqueue("keyed", "busy", "1", "2");
    server.up();

    assertThat(delivered("busy")).containsExactly("1", "1", "1", "2");
    assertThat(reasons(queue("busy"))).containsExactly("refused");
  }

  @Test
  void deliveryTriesAHostsNextAddress() throws IOException {
    try (Socket deaf = new Socket();
        App other =
            App.withRules(
                    "rules: [{name: two, http: POST two.test, fallback: [{queue: {directory: two}}]}]")
                .file("hosts", "127.0.0.2 two.test\n127.0.0.1 two.test\n")
                .flags("-Djdk.net.hosts.file=hosts")
                .start()) {
      deaf.bind(
          new InetSocketAddress(
              InetAddress.getByAddress(new byte[] {127, 0, 0, 2}), server.port()));
      String url = "http://two.test:" + server.port() + "/two";
      assertThat(other.call(Till.class, "classic", url, "1").text()).isEqualTo(QUEUED);
      server.up();

      awaitEmpty(other.folder().resolve("two"));
      assertThat(bodies(server, "/two")).containsExactly("1");
    }
  }

  @Test
  void aRefusedOrRedirectedRequestIsSetAsideAndBlocksNothing() {
    server.on(
        "/refused",
        Reply.status(400),
        Reply.status(307).header("Location", server.url("/elsewhere")),
        Reply.ok(""));
    enqueue("post", "refused", "1", "2", "3");
    server.up();

    assertThat(delivered("refused")).containsExactly("1", "2", "3");
    assertThat(reasons(queue("refused"))).containsExactly("refused", "refused");
    assertThat(server.requests("/elsewhere")).isEmpty();
    app.awaitLog("ERROR", "refused", "set aside", "HTTP 400");
  }

  @Test
  void aSafeRequestKeepsItsPlaceAndObeysRetryAfter() {
    server.on("/flaky", Reply.status(503).header("Retry-After", "2"), Reply.reset(), Reply.ok(""));
    enqueue("keyed", "flaky", "1", "2");
    server.up();

    assertThat(delivered("flaky")).containsExactly("1", "1", "1", "2");
    List<Request> requests = server.requests("/flaky");
    assertThat(requests.get(1).nanoTime() - requests.get(0).nanoTime())
        .isGreaterThanOrEqualTo(2_000_000_000L);
  }

  @Test
  void aTargetThatIsDownBehindItsProxyCostsOneUnsafeRequestAndNoMore() {
    server.on("/sick", Reply.status(503), Reply.ok(""));
    server.on("/", Reply.status(503), Reply.status(404));
    int probes = server.requests("/").size();
    enqueue("post", "sick", "1", "2");
    server.up();

    assertThat(delivered("sick")).containsExactly("1", "2");
    assertThat(reasons(queue("sick"))).containsExactly("uncertain");
    assertThat(server.requests("/"))
        .hasSize(probes + 2)
        .allMatch(probe -> probe.method().equals("OPTIONS"));
  }

  @Test
  void aDeliveryThatHangsEndsAtTheRulesTimeout() {
    server.on("/hung", Reply.hang());
    enqueue("post", "hung", "1");
    server.up();

    assertThat(delivered("hung")).containsExactly("1");
    app.awaitLog("hung", "set aside", "SocketTimeoutException");
  }

  @Test
  void aRequestOlderThanMaxAgeIsSetAside() {
    enqueue("post", "old", "1");

    app.awaitLog("old", "set aside", "older than maxAge");
    assertThat(reasons(queue("old"))).containsExactly("expired");
  }

  @Test
  void aDamagedFileAndOneOfANewerVersionAreSetAside() throws IOException {
    enqueue("post", "damaged", "1", "2", "3", "4");
    List<Path> files = waiting(queue("damaged"));
    Files.write(files.get(1), new byte[0]);
    Files.write(files.get(2), new byte[] {'R', 'E', 'S', 'Q', 0, 0, 0, 9});
    server.up();

    assertThat(delivered("damaged")).containsExactly("1", "4");
    assertThat(reasons(queue("damaged"))).containsExactly("unreadable", "unreadable");
    app.awaitLog("set aside", "unknown format version 9");
  }

  @Test
  void onlyTheOwnerCanReadWhatIsStored() throws IOException {
    enqueue("post", "private", "1");

    try (Stream<Path> paths = Files.walk(queue("private"))) {
      assertThat(paths.toList())
          .map(path -> PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .containsOnly("rwx------", "rw-------");
    }
  }

  @Test
  void whatDeliveryCouldNotSendAsTheClientWouldIsNotAccepted() {
    app.call(Till.class, "postWithCookies", server.url("/undeliverable"))
        .thrown(ConnectException.class);
    app.call(Till.class, "postWithOwnKeys", "https://" + server.address() + "/undeliverable")
        .thrown(ConnectException.class);

    assertThat(waiting(queue("undeliverable"))).isEmpty();
    app.awaitLog("not queued", "credentials or cookies");
    app.awaitLog("not queued", "TLS settings");
  }

  @Test
  void deliverySpeaksTls() {
    secure.down();
    assertThat(app.call(Till.class, "post", secure.url("/tls"), "1").text()).isEqualTo(QUEUED);
    assertThat(app.call(Till.class, "classic", secure.url("/tls"), "2").text()).isEqualTo(QUEUED);
    app.call(Till.class, "classicWithOwnKeys", secure.url("/tls")).thrown(IOException.class);
    secure.up();

    awaitEmpty(queue("tls"));
    assertThat(bodies(secure, "/tls")).containsExactly("1", "2");
  }

  @Test
  void aWriteThroughHttpUrlConnectionIsDeliveredAsItWouldHaveBeenSent() {
    enqueue("classic", "classic", "a=1", "a=2");
    enqueue("classic", "single", "a=1");
    assertThat(send("classic", "single", "a=2").rejected()).isTrue();
    server.up();

    assertThat(delivered("classic")).containsExactly("a=1", "a=2");
    assertThat(delivered("single")).containsExactly("a=1");
    send("classic", "classic", "a=3");
    assertThat(server.requests("/classic"))
        .hasSize(3)
        .map(request -> request.header("Content-Type"))
        .containsOnly("application/x-www-form-urlencoded");
  }

  @Test
  void anAsyncWriteIsQueuedToo() {
    assertThat(app.call(JdkHttp.class, "postAsync", server.url("/async"), "1").text())
        .isEqualTo("202");
    server.up();

    assertThat(delivered("async")).containsExactly("1");
  }

  @Test
  void anAsyncWriteLeavesItsCallersThreadBeforeTheBacklogIsReadAndAReadStaysOnIt() {
    server.up();

    assertThat(app.call(Till.class, "asyncBegins", "POST", server.url("/loop")).text())
        .isEqualTo("200 elsewhere");
    assertThat(app.call(Till.class, "asyncBegins", "GET", server.url("/loop")).text())
        .isEqualTo("200 here");
  }

  /**
   * A limit on the size of the process's files makes a write fail half way, as a full disk does.
   */
  @Test
  void aFullDiskGivesTheCallerTheOriginalFailure() throws Exception {
    Needs.that(Files.isExecutable(Path.of("/usr/bin/prlimit")), "install util-linux for prlimit");
    limitFiles("500000");
    try {
      assertThat(send("post", "disk", "x".repeat(600_000)).thrown().type())
          .isEqualTo("java.net.ConnectException");
    } finally {
      limitFiles("unlimited");
    }

    app.awaitLog("disk", "not queued", "IOException");
    assertThat(queue("disk").resolve("drafts")).isEmptyDirectory();
    enqueue("post", "disk", "later");
    server.up();
    assertThat(delivered("disk")).containsExactly("later");
  }

  private static void limitFiles(String bytes) throws Exception {
    assertThat(
            new ProcessBuilder("/usr/bin/prlimit", "--pid=" + app.pid(), "--fsize=" + bytes + ":")
                .start()
                .waitFor())
        .isZero();
  }

  @Test
  void nothingIsDeliveredUnlessTheRuleEnforces() {
    server.up();
    int reloads = 0;
    for (String mode : List.of("forcedOpen", "shadow", "off")) {
      app.rewriteRules(rules(mode));
      app.awaitLogLines(++reloads, "reloaded");
      if (mode.equals("forcedOpen")) {
        enqueue("post", "mode", "1");
      }
      org.awaitility.Awaitility.await()
          .during(Duration.ofMillis(700))
          .atMost(Eventually.PATIENCE)
          .until(() -> server.requests("/mode").isEmpty());
    }
    app.rewriteRules(rules("enforce"));

    assertThat(delivered("mode")).containsExactly("1");
  }

  @Test
  void theCommandListsNoSecretAndReplaysWhatWasSetAside() {
    server.on("/listed", Reply.status(401), Reply.ok(""));
    app.call(Till.class, "patch", server.url("/listed?token=s3cret"), "s3cret");
    server.up();
    awaitEmpty(queue("listed"));

    assertThat(command(queue("listed").toString()))
        .startsWith("0 ")
        .contains("refused", "PATCH " + server.address() + "/listed", "0 waiting, 1 set aside")
        .doesNotContain("s3cret");
    assertThat(command(queue("listed").toString(), "--replay")).startsWith("0 1 put back in line");
    assertThat(delivered("listed")).containsExactly("s3cret", "s3cret");
    assertThat(setAside(queue("listed"))).isEmpty();
    assertThat(app.log()).doesNotContain("s3cret");
    assertThat(command(queue("nowhere").toString())).startsWith("1 ").contains("no such file");
  }
}
