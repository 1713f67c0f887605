package dev.resilience.it.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import legacy.fleet.Partner;
import legacy.startup.Greeter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RulesUrlIT {
  private static final String RULES =
      "rules: [{name: partner, method: legacy.fleet.Partner.call, mode: %s}]\n";

  @AutoClose final Server server = Server.startHttps();
  @TempDir Path cache;

  private void publish(String mode) {
    String etag = "\"" + mode + "\"";
    server.on(
        "/rules.yml",
        request ->
            etag.equals(request.header("If-None-Match"))
                ? Reply.status(304)
                : Reply.ok(RULES.formatted(mode)).header("ETag", etag).chunked());
  }

  private Launch launch(String options) {
    return App.plain().trustingTestKey().env("RESILIENCE_CACHE", cache.toString()).agent(options);
  }

  private String url() {
    return server.url("/rules.yml?token=t0ken").replace("://", "://reader:passw0rd@");
  }

  private static boolean rejects(App app) {
    return app.call(Partner.class, "call").rejected();
  }

  @Test
  void oneFileOnAServerSteersTheJvmAndBadOrMissingOnesChangeNothing() {
    publish("forcedOpen");
    try (App app = launch(url()).start()) {
      assertThat(rejects(app)).isTrue();
      assertThat(server.awaitRequests("/rules.yml", 2).get(1).header("If-None-Match"))
          .isEqualTo("\"forcedOpen\"");
      assertThat(server.requests().get(0).header("Authorization"))
          .isEqualTo("Basic cmVhZGVyOnBhc3N3MHJk");

      publish("nonsense");
      app.awaitLog("ERROR", "keeping the last good rules");
      server.on("/rules.yml", Reply.ok("rules: []\n#" + " ".repeat(100)).cutMidBody());
      app.awaitLog("WARN", "cannot fetch", "the rules stay as they are");
      assertThat(rejects(app)).isTrue();

      publish("enforce");
      app.awaitLog("reloaded " + server.url("/rules.yml") + ":");
      assertThat(rejects(app)).isFalse();
      assertThat(app.log()).doesNotContain("t0ken", "passw0rd");
    }
  }

  @Test
  void theLastGoodCopyServesAStartWhileTheServerIsDownUnlessOthersCanWriteIt() throws IOException {
    publish("forcedOpen");
    launch(url()).start().close();
    server.down();
    try (App app = launch(url() + ",strict").start()) {
      assertThat(rejects(app)).isTrue();
      app.awaitLog("starting with the last good copy");
    }

    try (Stream<Path> copies = Files.list(cache)) {
      Path copy = copies.findFirst().orElseThrow();
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)))
          .isEqualTo("rw-------");
      Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-rw-rw-"));
    }
    try (App app = launch(url()).start()) {
      app.awaitLog("ERROR", "unprotected");
      server.up();
      Eventually.until("the rules arrive", () -> rejects(app));
    }
  }

  @Test
  void aServerThatIsNotTrustedGivesNoRules() {
    publish("forcedOpen");
    try (App app = App.plain().env("RESILIENCE_CACHE", cache.toString()).agent(url()).start()) {
      app.awaitLog("ERROR", "SSLHandshakeException");
      assertThat(rejects(app)).isFalse();
    }
  }

  @Test
  void plainHttpIsRefusedUnlessItsHostIsWrittenAsLoopback() {
    try (Server plain = Server.start()) {
      plain.on("/rules.yml", Reply.ok(RULES.formatted("forcedOpen")));
      try (App app = launch(plain.url("/rules.yml")).start()) {
        assertThat(rejects(app)).isTrue();
      }
      // A name that leads to this same server, but could lead anywhere.
      Launch named =
          App.plain().file("hosts", "127.0.0.1 config.test\n").flags("-Djdk.net.hosts.file=hosts");
      try (Jvm jvm =
          named
              .agent("http://config.test:" + plain.port() + "/other.yml,strict")
              .run(Greeter.class.getName())) {
        assertThat(jvm.awaitExit()).isEqualTo(1);
        assertThat(jvm.log()).contains("plain http is for loopback alone");
      }
      assertThat(plain.requests("/other.yml")).isEmpty();
    }
  }
}
