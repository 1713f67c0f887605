package dev.resilience.it.kinds;

import static dev.resilience.it.harness.ScriptedSmtp.GREETING;
import static dev.resilience.it.harness.ScriptedSmtp.MESSAGE;
import static dev.resilience.it.harness.ScriptedSmtp.SILENCE;
import static dev.resilience.it.kinds.Scenario.Settings.BREAKER;
import static dev.resilience.it.kinds.Scenario.Settings.FORCED_OPEN;
import static dev.resilience.it.kinds.Scenario.Settings.LONGER_TIMEOUT;
import static dev.resilience.it.kinds.Scenario.Settings.PATIENT;
import static dev.resilience.it.kinds.Scenario.Settings.PROBING_BREAKER;
import static dev.resilience.it.kinds.Scenario.Settings.SLOW_BREAKER;
import static dev.resilience.it.kinds.Scenario.Settings.TIMEOUT;
import static dev.resilience.it.kinds.Scenario.Settings.TIMEOUT_AND_RETRY;
import static dev.resilience.it.kinds.Scenario.assertRejected;
import static dev.resilience.it.kinds.Scenario.assertStopped;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.ScriptedSmtp;
import dev.resilience.it.harness.SwappedLibraries;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import legacy.stores.Mail;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class SmtpIT {
  static final String NEWEST = "org.eclipse.angus:angus-mail:2.0.5";
  private static final String FAILURE = "MessagingException";

  /** This one is a part of the long run over versions. */
  @Nested
  @EnabledIfSystemProperty(named = SwappedLibraries.WANTED, matches = ".+")
  class JavaMail extends Cases {
    JavaMail() {
      super("javax.mail:mail:1.4");
    }
  }

  @Test
  void aKeptTransportConnectsAgainAfterATimeoutEvenIfItsRuleHasGone() {
    String rules = "rules: [{name: mail, smtp: \"*\", timeout: 1s}]";
    try (ScriptedSmtp server = new ScriptedSmtp();
        App app = App.withRules(rules).libraries(NEWEST).start()) {
      int port = server.port();
      Eventually.until(
          "it connects", () -> app.call(Mail.class, "logIn", port, Mail.PASSWORD).returned());
      server.reply("MAIL", SILENCE);
      assertStopped(app.call(Mail.class, "sendOnKeptTransport", port, "stopped"), FAILURE);

      server.reset();
      app.rewriteRules("rules: []");
      app.awaitLog("reloaded ");
      app.call(Mail.class, "sendOnKeptTransport", port, "next").value();
      assertThat(server.subjects()).containsExactly("next");
    }
  }

  @Test
  void aKeptTransportConnectsAgainAfterAMethodsTimeout() {
    try (ScriptedSmtp server = new ScriptedSmtp();
        Scenario mail = Scenario.withOnlyAMethodRule(Mail.class, on -> on.libraries(NEWEST))) {
      int port = server.port();
      mail.call("logIn", port, Mail.PASSWORD).value();
      mail.call("sendOnKeptTransport", port, "warm").value();
      server.reply("MAIL", SILENCE);
      mail.use(TIMEOUT);
      assertStopped(mail.call("sendOnKeptTransport", port, "stopped"));

      server.reset();
      mail.use(PATIENT);
      mail.call("sendOnKeptTransport", port, "next").value();
      assertThat(server.subjects()).containsExactly("warm", "next");
    }
  }

  @Nested
  class AngusMail extends Cases {
    AngusMail() {
      super(NEWEST);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Cases {
    @AutoClose private final Scenario mail;
    private ScriptedSmtp server;
    private int port;

    Cases(String library) {
      mail = new Scenario("smtp", Mail.class, launch -> launch.libraries(library));
    }

    @BeforeEach
    void beginTest() {
      mail.use(PATIENT);
      server = new ScriptedSmtp();
      port = server.port();
      send("warm").value();
    }

    @AfterEach
    void endTest() {
      server.close();
    }

    @Test
    void aMessageThatGetsNoAnswerTimesOutAndIsNotSentAgain() {
      mail.use(TIMEOUT_AND_RETRY);
      server.reply(MESSAGE, SILENCE);
      assertStopped(send("unanswered"), FAILURE);
      Eventually.until("the connection is closed", () -> server.openConnections() == 0);
      assertThat(server.subjects()).containsExactly("warm", "unanswered");
    }

    @Test
    void aGreetingThatNeverComesIsTriedExactlyAsOftenAsTheRuleSays() {
      mail.use(TIMEOUT_AND_RETRY);
      server.reply(GREETING, SILENCE);
      assertStopped(send("ungreeted"), FAILURE);
      Eventually.passes(() -> assertThat(server.acceptedConnections()).isEqualTo(1 + 3));
    }

    @Test
    void aLoginThatHangsIsATimeoutAndNotAWrongPasswordAndIsNotRepeated() {
      server.reply("EHLO", "250-hello\r\n250 AUTH LOGIN");
      server.reply("AUTH", "334 VXNlcm5hbWU6");
      server.reply(
          Base64.getEncoder().encodeToString(Mail.USER.getBytes(StandardCharsets.US_ASCII)),
          SILENCE);
      mail.use(TIMEOUT_AND_RETRY);
      assertStopped(mail.call("logIn", port, Mail.PASSWORD), FAILURE);
      Eventually.passes(() -> assertThat(server.acceptedConnections()).isEqualTo(1 + 1));
    }

    @Test
    void aQuitThatHangsDoesNotMakeADeliveredMessageLookFailed() {
      mail.use(LONGER_TIMEOUT);
      server.reply("QUIT", SILENCE);
      send("delivered").value();
      assertThat(server.subjects()).contains("delivered");
    }

    @Test
    void aKeptTransportSendsItsNextMessageOnANewConnectionAfterATimeout() {
      mail.call("logIn", port, Mail.PASSWORD).value();
      mail.use(TIMEOUT);
      server.reply("MAIL", SILENCE);
      assertStopped(mail.call("sendOnKeptTransport", port, "stopped"), FAILURE);
      mail.use(FORCED_OPEN);
      assertRejected(mail.call("sendOnKeptTransport", port, "rejected"), FAILURE);

      server.reset();
      mail.use(PATIENT);
      mail.call("sendOnKeptTransport", port, "next").value();
      assertThat(server.subjects()).containsExactly("warm", "next");
    }

    @Test
    void aCheckOfTheConnectionIsNeverRejectedAndSaysNoIfItHangs() {
      mail.call("logIn", port, Mail.PASSWORD).value();
      mail.use(FORCED_OPEN);
      assertThat(mail.call("isConnected", port).value()).isEqualTo(true);
      mail.use(TIMEOUT);
      server.reply("NOOP", SILENCE);
      assertThat(mail.call("isConnected", port).value()).isEqualTo(false);
    }

    @Test
    void refusedRecipientsAndMissingAttachmentsOpenNothing() {
      mail.use(BREAKER);
      for (String reply :
          List.of("550 unknown recipient", "452 4.2.2 mailbox full", "451 4.7.1 greylisted")) {
        server.reply("RCPT", reply);
        assertThat(send("refused").thrown().type()).endsWith(".SendFailedException");
      }
      server.reset();
      assertThat(mail.call("sendFile", port, "missing").thrown().toString())
          .contains("FileNotFoundException");
      send("accepted").value();
    }

    @Test
    void aConnectionThatExpiredWhileUnusedOpensNothing() throws InterruptedException {
      mail.use(BREAKER);
      mail.call("logIn", port, Mail.PASSWORD).value();
      server.resetConnections();
      // The transport has to be unused for this long.
      Thread.sleep(1100);
      assertThat(mail.call("sendOnKeptTransport", port, "lost").returned()).isFalse();
      send("accepted").value();
    }

    @Test
    void aServerThatFailsEveryMessageHasAFailureRateOfOneHundredPercent() {
      mail.use(SLOW_BREAKER);
      server.reply(MESSAGE, "451 the queue is broken");
      mail.repeat(2, "send", port, "refused");
      assertRejected(send("rejected"), FAILURE);
    }

    @Test
    void aRefusedRecipientIsAFailureIfTheServerBlamesItself() {
      mail.use(SLOW_BREAKER);
      server.reply("RCPT", "451 4.3.0 Temporary lookup failure");
      mail.repeat(2, "send", port, "refused");
      assertRejected(send("rejected"), FAILURE);
    }

    @Test
    void theTimeThatAnAttachmentTakesToReadIsNotTheServers() {
      mail.call("logIn", port, Mail.PASSWORD).value();
      mail.use(LONGER_TIMEOUT);
      mail.call("sendSlowSourceOnKeptTransport", port, 1300).value();
      assertThat(server.subjects()).contains("slow");
      assertThat(logged("timed out")).isEmpty();
    }

    @Test
    void aServerThatStopsReadingAMessageTimesOut() throws IOException {
      Files.writeString(mail.app.folder().resolve("huge"), ("x".repeat(499) + "\n").repeat(20_000));
      mail.use(TIMEOUT);
      server.readMessagesSlowly(Duration.ofMinutes(1).toNanos());
      assertStopped(mail.call("sendFile", port, "huge"), FAILURE);
    }

    @Test
    void aServerThatOnlyGreetsDoesNotCloseItsBreaker() {
      mail.use(PROBING_BREAKER);
      server.reply("DATA", "451 the queue is broken");
      Eventually.until(
          "a probe has failed",
          () -> !send("refused").returned() && !logged("HALF_OPEN -> OPEN").isEmpty());
      assertThat(logged("-> CLOSED")).isEmpty();

      server.reset();
      Eventually.until("a message is sent", () -> send("accepted").returned());
      mail.app.awaitLog(server.address(), "-> CLOSED");
    }

    @Test
    void anAttachmentThatKeepsMovingOutlastsTheTimeout() throws IOException {
      Files.writeString(mail.app.folder().resolve("large"), ("x".repeat(499) + "\n").repeat(1500));
      mail.use(LONGER_TIMEOUT);
      server.readMessagesSlowly(1_000_000);
      Outcome sent = mail.call("sendFile", port, "large");
      sent.value();
      assertThat(sent.took()).isGreaterThan(Duration.ofSeconds(1));
    }

    private List<String> logged(String text) {
      return mail.app.logLines(server.address(), text);
    }

    private Outcome send(String subject) {
      return mail.call("send", port, subject);
    }
  }
}
