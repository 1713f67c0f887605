package dev.resilience.it.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.bench.Bench;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Postgres;
import dev.resilience.it.kinds.MailServer;
import dev.resilience.it.kinds.Slapd;
import dev.resilience.it.kinds.StoreServer;
import dev.resilience.it.ops.Cli;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.naming.NamingException;
import javax.naming.directory.Attributes;
import javax.naming.directory.BasicAttributes;
import javax.naming.directory.DirContext;
import javax.naming.directory.InitialDirContext;
import legacy.stores.Directory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * The walk-through of docs/discover.md. One Keycloak meets a hung directory and a hung mail server,
 * first without the agent, and then under the rules that discover prints, pasted as they are.
 */
@EnabledIfSystemProperty(named = "keycloak", matches = "true")
class KeycloakIT {
  private static final int HANG_SECONDS = 30;
  private static final int REQUESTS_A_SECOND = 16;
  private static final int REQUESTS_FOR_EACH_PROBE = 4;
  private static final long PATIENCE_MILLIS = 2000;

  private interface Request extends Supplier<CompletableFuture<HttpResponse<String>>> {}

  /** How many milliseconds each request of the rest of the application took during one hang. */
  private record Hang(List<Long> millis) {
    double answeredInTime() {
      return millis.stream().filter(each -> each <= PATIENCE_MILLIS).count()
          / (double) millis.size();
    }

    @Override
    public String toString() {
      List<Long> sorted = millis.stream().sorted().toList();
      return Bench.format(
          "%.0f%% of %d within 2 s, median %d ms, slowest %d ms",
          100 * answeredInTime(),
          sorted.size(),
          sorted.get(sorted.size() / 2),
          sorted.get(sorted.size() - 1));
    }
  }

  @Test
  void pastedRulesKeepTheRestAnsweringWhileTheDirectoryAndThenTheMailServerHang() throws Exception {
    try (Postgres database = Postgres.start();
        Slapd directory = withUser(new Slapd());
        MailServer mail = new MailServer();
        Keycloak keycloak = new Keycloak(database.url("postgres"), directory.port(), mail.port())) {
      useEverything(keycloak);
      Hang plainDirectory = hang(keycloak, directory, keycloak::logIn);
      Hang plainMail = hang(keycloak, mail, keycloak::sendMail);
      System.out.println("no agent, directory hangs: " + plainDirectory);
      System.out.println("no agent, mail hangs: " + plainMail);

      Path desk = Build.newFolder();
      Cli.in(desk, "init").succeeded();
      Cli.in(desk, "attach", keycloak.pid(), "rules.yml").succeeded();
      useEverything(keycloak);
      String found = Cli.in(desk, "discover", keycloak.pid()).succeeded();
      System.out.println(found);
      assertThat(found)
          .containsPattern(directory.port() + " +ldap +none .*\n +called by org.keycloak")
          .containsPattern(mail.port() + " +smtp +none .*\n +called by org.keycloak")
          .containsPattern(database.port() + " +jdbc +none ");
      Files.writeString(
          desk.resolve("rules.yml"), found.split("\nrules:\n", -1)[1], StandardOpenOption.APPEND);
      Cli.in(desk, "check", "rules.yml").succeeded();
      Eventually.until("the rules are in force", () -> keycloak.log().contains("] reloaded "));
      useEverything(keycloak);

      Hang guardedDirectory = hang(keycloak, directory, keycloak::logIn);
      Hang guardedMail = hang(keycloak, mail, keycloak::sendMail);
      System.out.println("pasted rules, directory hangs: " + guardedDirectory);
      System.out.println("pasted rules, mail hangs: " + guardedMail);
      System.out.println(Cli.in(desk, "status", keycloak.pid()).succeeded());

      assertThat(keycloak.log()).doesNotContain("agent fault", "is not guarded");
      assertThat(Cli.in(desk, "discover", keycloak.pid()).succeeded()).doesNotContain(" none ");
      assertThat(List.of(plainDirectory, plainMail)).allMatch(run -> run.answeredInTime() < 0.5);
      assertThat(List.of(guardedDirectory, guardedMail))
          .allMatch(run -> run.answeredInTime() >= 0.95);
    }
  }

  @SuppressWarnings("BanJNDI") // The test has started this directory itself.
  private static Slapd withUser(Slapd directory) throws NamingException {
    Attributes person = new BasicAttributes("objectClass", "person");
    person.put("sn", Keycloak.USER);
    person.put("userPassword", Keycloak.PASSWORD);
    DirContext context =
        new InitialDirContext(Directory.environment("ldap://127.0.0.1:" + directory.port(), ""));
    context.bind("cn=" + Keycloak.USER + "," + Directory.BASE, null, person);
    context.close();
    return directory;
  }

  private static void useEverything(Keycloak keycloak) {
    for (int i = 0; i < 20; i++) {
      for (Request request :
          List.<Request>of(keycloak::issueToken, keycloak::logIn, keycloak::sendMail)) {
        HttpResponse<String> answer = request.get().join();
        assertThat(answer.statusCode()).as("%s: %s", answer, answer.body()).isBetween(200, 204);
      }
    }
  }

  /** Sends requests at a steady rate, whether or not they are answered, as users would. */
  private static Hang hang(Keycloak keycloak, StoreServer server, Request needsIt)
      throws Exception {
    List<CompletableFuture<?>> needing = new ArrayList<>();
    List<CompletableFuture<Long>> probes = new ArrayList<>();
    server.freeze();
    try {
      long start = System.nanoTime();
      for (long i = 0; i < HANG_SECONDS * REQUESTS_A_SECOND; i++) {
        TimeUnit.NANOSECONDS.sleep(
            start + i * 1_000_000_000 / REQUESTS_A_SECOND - System.nanoTime());
        needing.add(needsIt.get());
        if (i % REQUESTS_FOR_EACH_PROBE == 0) {
          probes.add(millisOf(keycloak::issueToken));
        }
      }
    } finally {
      server.thaw();
    }
    needing.forEach(CompletableFuture::join);
    Eventually.until(
        "the application has recovered", () -> needsIt.get().join().statusCode() < 300);
    return new Hang(probes.stream().map(CompletableFuture::join).toList());
  }

  /** A failed request counts as one that was never answered. */
  private static CompletableFuture<Long> millisOf(Request request) {
    long start = System.nanoTime();
    return request
        .get()
        .thenApply(
            answer ->
                answer.statusCode() == 200
                    ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start)
                    : Long.MAX_VALUE);
  }
}
