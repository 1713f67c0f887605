package dev.resilience.it.http;

import static legacy.http.Ask.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import legacy.http.UrlConnectionDriver;
import legacy.http.UrlHabits;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class UrlConnectionIT {
  abstract static class Suite extends ClientSuite {
    @Override
    boolean canBuffer() {
      return false;
    }

    @Override
    String api() {
      return "java.net.HttpURLConnection.getInputStream";
    }
  }

  @Nested
  class OnJava8 extends ClientCore {
    {
      use(UrlConnectionDriver.Connecting.class).jdk(8);
    }
  }

  @Nested
  class OnJava25 extends ClientCore {
    {
      use(UrlConnectionDriver.Connecting.class).jdk(25);
    }
  }

  @Nested
  class Connecting extends Suite {
    {
      use(UrlConnectionDriver.Connecting.class);
    }

    @Override
    boolean runsSlowTests() {
      return false;
    }
  }

  @Nested
  class Plain extends Suite {
    {
      use(UrlConnectionDriver.class);
    }

    @Override
    String moreRules() {
      return super.moreRules()
          + """
          - {name: classes, http: "127.0.0.1/classes/**", mode: forcedOpen}
          """;
    }

    @Test
    void aConnectionThatIsOpenedOrWrittenToAndThenDroppedGivesItsPermitBack() {
      String url = server.url("/bulkhead/dropped");
      app.call(UrlHabits.class, "connectAndDrop", url).value();
      Eventually.until(
          "a permit", () -> app.call(UrlHabits.class, "writeAndDrop", url, 10).returned());
      assertThat(server.awaitRequests("/bulkhead/dropped", 1)).hasSize(1);
      Eventually.until("a permit", () -> send(get(url)).returned());
    }

    @Test
    void requestsWhoseAnswersNobodyReadsNeverFillTheBulkhead() {
      try (Server events = Server.start()) {
        app.repeat(5, UrlHabits.class, "writeAndDrop", events.url("/bulkhead/event"), 10)
            .forEach(Outcome::value);
        assertThat(events.awaitRequests("/bulkhead/event", 5)).hasSize(5);
      }
    }

    @Test
    void aRequestWhoseAnswerNobodyReadsCanCloseTheBreaker() {
      try (Server events = Server.start()) {
        events.on("/probe/event", Reply.status(500));
        send(get(events.url("/probe/event")));
        Eventually.until(
            "a probe",
            () ->
                app.call(UrlHabits.class, "writeAndDrop", events.url("/probe/event"), 10)
                    .returned());
        app.awaitLog("probe (" + events.address(), "HALF_OPEN -> CLOSED");
      }
    }

    @Test
    void aStreamedBodyThatTheServerDoesNotTakeTimesOut() throws IOException {
      try (ServerSocket deaf = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
        assertTimedOut(
            app.call(
                UrlHabits.class,
                "writeAndDrop",
                "http://127.0.0.1:" + deaf.getLocalPort() + "/timeout/a",
                1 << 28));
      }
    }

    @Test
    void aStreamedPostWhoseResponseNobodyReadsStillReachesTheAlternateOrFails() {
      try (Server down = Server.start()) {
        down.down();
        app.call(UrlHabits.class, "writeAndDrop", down.url("/alternate/event"), 10).value();
        assertThat(backup.requests("/backup/alternate/event"))
            .extracting(request -> request.body().length())
            .containsExactly(10);
        app.call(UrlHabits.class, "writeAndDrop", down.url("/last/event"), 10)
            .thrown(ConnectException.class);
      }
    }

    @Test
    void aBodyThatDoesNotHaveItsAnnouncedLengthGoesToNoAlternate() {
      try (Server down = Server.start()) {
        down.down();
        for (int written : new int[] {5, 15}) {
          app.call(UrlHabits.class, "announceAndWrite", down.url("/alternate/partial"), 10, written)
              .thrown(IOException.class);
        }
        assertThat(backup.requests("/backup/alternate/partial")).isEmpty();
      }
    }

    @Test
    void aMissingPageIsStillAFileNotFoundAndNoFailure() {
      try (Server site = Server.start()) {
        site.on("/breaker/missing", Reply.status(404));
        app.repeat(5, UrlHabits.class, "openStream", site.url("/breaker/missing"))
            .forEach(outcome -> outcome.thrown(FileNotFoundException.class));
      }
    }

    @Test
    void classesThatAreLoadedOverHttpAreNeverGuarded() throws IOException {
      String file = "legacy/http/Ask$Via.class";
      server.on(
          "/classes/" + file,
          Reply.status(200).body(Files.readAllBytes(Build.applicationClasses().resolve(file))));
      assertThat(
              app.call(UrlHabits.class, "loadClass", server.url("/classes/"), "legacy.http.Ask$Via")
                  .text())
          .isEqualTo("legacy.http.Ask$Via");
      assertThat(send(get(server.url("/classes/" + file))).rejected()).isTrue();
    }
  }
}
