package dev.resilience.it.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.tools.attach.VirtualMachine;
import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Jvm;
import dev.resilience.it.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import legacy.ops.Shop;
import legacy.ops.Witness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every process that a command is aimed at here is one that the test started. */
@EnabledOnOs(OS.LINUX)
class AttachIT {
  private static final String RULES =
      """
      rules:
        - {name: price, method: legacy.ops.Shop.price, mode: forcedOpen, fallback: [{value: %s}]}
        - {name: hold, method: legacy.ops.Shop.hold, timeout: 1h, bulkhead: {maxThreadPoolSize: 2}}
      """;

  private final Path desk = Build.newFolder();

  @Test
  void aJvmIsProtectedMovedToAnotherFileRestoredAndProtectedAgain() throws Exception {
    Files.writeString(desk.resolve("rules.yml"), RULES.formatted("first"));
    Files.writeString(desk.resolve("a,strict b.yml"), RULES.formatted("second"));
    Files.writeString(desk.resolve("bad.yml"), "rules:\n  - {name: a, http: '*', timout: 1s}\n");
    try (App app = App.plain().flags(Cli.ALLOW_ATTACH).start()) {
      assertThat(price(app)).isEqualTo("real");
      assertThat(Cli.in(desk, "attach", app.pid(), "bad.yml").failed())
          .contains("bad.yml:2:", "did you mean 'timeout'", "not attached");
      assertThat(app.threads()).noneMatch(name -> name.startsWith("resilience-"));

      Cli.in(desk, "attach", app.pid()).succeeded();
      assertThat(price(app)).isEqualTo("first");
      Cli.in(desk, "attach", app.pid(), "a,strict b.yml").succeeded();
      assertThat(Cli.in(desk, "attach", app.pid(), "bad.yml").failed()).contains("goes on as it");
      assertThat(Cli.in(desk, "attach", app.pid()).succeeded()).contains("already", "b.yml");
      assertThat(price(app)).isEqualTo("second");

      loadWitness(app);
      assertThat(app.call(Witness.class, "shopIsWoven").value()).isEqualTo(true);
      Running inFlight = app.start(Shop.class, "hold", true);
      Eventually.until("the call waits", () -> app.call(Shop.class, "held").number() == 1);
      Cli.in(desk, "detach", app.pid()).succeeded();
      assertThat(app.call(Witness.class, "shopIsWoven").value()).isEqualTo(false);
      assertThat(price(app)).isEqualTo("real");
      app.call(Shop.class, "release");
      assertThat(inFlight.await().text()).isEqualTo("done");
      Eventually.passes(
          () -> assertThat(app.threads()).noneMatch(name -> name.startsWith("resilience-")));
      assertThat(Cli.in(desk, "detach", app.pid()).failed()).contains("no agent is running");
      assertThat(Cli.in(desk, "status", app.pid()).failed()).contains("no agent answers");

      Cli.in(desk, "attach", app.pid()).succeeded();
      assertThat(price(app)).isEqualTo("first");
      assertThat(mailbox(app)).doesNotExist();
    }
  }

  @Test
  void anAgentThatStartedWithNoRulesSaysSoAndCanBeGivenSomeAndDetached() throws IOException {
    Files.writeString(desk.resolve("rules.yml"), RULES.formatted("given"));
    try (App app = App.plain().flags(Cli.ALLOW_ATTACH).agent("missing.yml").start()) {
      assertThat(Cli.in(desk, "status", app.pid()).failed())
          .contains("unprotected", "no such file");
      Cli.in(desk, "attach", app.pid()).succeeded();
      assertThat(price(app)).isEqualTo("given");
      Cli.in(desk, "detach", app.pid()).succeeded();
      assertThat(price(app)).isEqualTo("real");
    }
  }

  @Test
  void aLaterJdkAttachesToJava8() throws IOException {
    Files.writeString(desk.resolve("rules.yml"), RULES.formatted("eight"));
    try (App app = App.plain().jdk(8).start()) {
      Cli.in(desk, "attach", app.pid()).succeeded();
      assertThat(price(app)).isEqualTo("eight");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-XX:+DisableAttachMechanism, attach is disabled",
    "-XX:-EnableDynamicAgentLoading, EnableDynamicAgentLoading"
  })
  void aJvmThatForbidsAttachingIsToldOfButStillAnswersStatus(String flag, String reason) {
    try (App app = App.withRules(RULES.formatted("x")).flags(flag).start()) {
      assertThat(Cli.in(app.folder(), "attach", app.pid()).failed()).contains(reason, "-javaagent");
      assertThat(Cli.status(app, "price")).containsEntry("MODE", "forcedOpen");
      assertThat(app.stdout()).doesNotContain("Full thread dump");
    }
  }

  @Test
  void aJvmThatTheSignalWouldEndIsNotSentIt() throws IOException {
    try (App app = App.plain().flags("-Xrs").start()) {
      Path socket = Path.of("/tmp/.java_pid" + app.pid());
      Eventually.until("it listens", () -> Files.exists(socket));
      Files.delete(socket);
      assertThat(Cli.in(desk, "attach", app.pid()).failed()).contains("would not survive");
      assertThat(price(app)).isEqualTo("real");
    }
  }

  @Test
  void aProcessThatIsNoJvmIsLeftAlive() throws Exception {
    Process shell =
        new ProcessBuilder("sh", "-c", "trap 'exit 3' QUIT; echo; read line; exit 0").start();
    try {
      assertThat(shell.getInputStream().read()).isEqualTo('\n');
      assertThat(Cli.in(desk, "attach", shell.pid()).failed()).contains("is not a JVM");
    } finally {
      shell.getOutputStream().close();
    }
    assertThat(shell.waitFor()).isZero();
  }

  @Test
  void anIdThatNoProcessCanHaveIsRefused() {
    assertThat(Cli.in(desk, "attach", Integer.MAX_VALUE).failed()).contains("there is no process");
  }

  @Test
  void anotherUsersProcessIsRefusedWithTheCommandToUse() throws Exception {
    assumeTrue(
        System.getProperty("user.name").equals("root") && Files.exists(Path.of("/usr/bin/setpriv")),
        "starting a process as another user needs root and setpriv");
    Process other =
        new ProcessBuilder("setpriv", "--reuid=65534", "sh", "-c", "echo; read line").start();
    try {
      assertThat(other.getInputStream().read()).isEqualTo('\n');
      assertThat(Cli.in(desk, "attach", other.pid()).failed())
          .contains("belongs to another user", "sudo -u nobody");
    } finally {
      other.getOutputStream().close();
      other.waitFor();
    }
  }

  @Test
  void aMailboxThatOthersCanReadIsUsedByNeitherSide() throws IOException {
    try (App app = App.withRules(RULES.formatted("x")).start()) {
      Path folder = Files.createDirectory(mailbox(app));
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
      Path question = Files.createFile(folder.resolve("1.status"));
      Path answer = folder.resolve("1.status.answer");
      try {
        assertThat(Cli.in(desk, "status", app.pid()).failed()).contains("private to this user");
        assertThat(answer).doesNotExist();
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        Eventually.until("it is answered", () -> Files.exists(answer));
      } finally {
        Files.deleteIfExists(question);
        Files.deleteIfExists(answer);
        Files.delete(folder);
      }
    }
  }

  private static Path mailbox(Jvm app) {
    return Path.of("/tmp/.resilience_pid" + app.pid());
  }

  @Test
  void aPeriodicRunThatBeganBeforeTheAgentCameTellsItsFutureOfARejection() throws Exception {
    Files.writeString(
        desk.resolve("rules.yml"),
        "rules: [{name: price, method: legacy.ops.Shop.price, mode: forcedOpen}]");
    try (App app = App.plain().flags(Cli.ALLOW_ATTACH).start()) {
      Running polling = app.start(Shop.class, "pollPrice");
      Eventually.until("the run waits", () -> app.call(Shop.class, "held").number() == 1);
      Cli.in(desk, "attach", app.pid()).succeeded();

      app.call(Shop.class, "release");

      assertThat(polling.await().text()).contains("rejected the call");
    }
  }

  private static String price(App app) {
    return app.call(Shop.class, "price").text();
  }

  private void loadWitness(App app) throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Agent-Class", Witness.class.getName());
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    Path jar = desk.resolve("witness.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    VirtualMachine jvm = VirtualMachine.attach(String.valueOf(app.pid()));
    jvm.loadAgent(jar.toString());
    jvm.detach();
  }
}
