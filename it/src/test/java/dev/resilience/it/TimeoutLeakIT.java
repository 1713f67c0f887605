package dev.resilience.it;

import static dev.resilience.it.Scripts.awaitRuns;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.util.List;
import legacy.crowd.Crowd;
import legacy.http.JdkHttp;
import legacy.policies.Work;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TimeoutLeakIT {
  private static final int CALLS = 10_000;
  private static final int PERMITS = 40;

  @AutoClose final Server server = Server.start();

  @AutoClose
  final App app =
      App.withRules(
              """
              policies:
                all: {bulkhead: {shared: all, maxConcurrentCalls: %d}}
              rules:
                - {name: methods, method: legacy.policies.Stuck.on*, policy: all, timeout: 10ms}
                - {name: http, http: 127.0.0.1/hang, policy: all, timeout: 10ms}
                - {name: count, method: legacy.policies.Work.inner, policy: all}
              """
                  .formatted(PERMITS))
          .start();

  @Test
  void tenThousandTimeoutsLeaveNoThreadSocketOrPermit() {
    server.on("/hang", Reply.hang());
    server.on("/warm", Reply.ok("").header("Connection", "close"));
    app.call(JdkHttp.class, "get", server.url("/warm")).value();
    int sockets = app.openSockets();
    List<String> threads = threads();

    assertThat(app.call(Crowd.class, "hang", CALLS, PERMITS, server.port()).number())
        .as(app.stdout())
        .isEqualTo(CALLS);

    Eventually.passes(() -> assertThat(app.openSockets()).isLessThanOrEqualTo(sockets));
    Eventually.passes(
        () -> assertThat(threads()).isSubsetOf(threads).hasSizeLessThanOrEqualTo(threads.size()));
    app.startMany(PERMITS, Work.class, "inner", "hold");
    awaitRuns(app, "hold", PERMITS);
    assertThat(app.call(Work.class, "inner", "one more").rejected()).isTrue();
  }

  /** Without the pools of the JDK's client, whose idle threads stay for a minute. */
  private List<String> threads() {
    return app.threads().stream()
        .filter(name -> !name.matches("HttpClient-\\d+-Worker.*|ForkJoinPool.*"))
        .toList();
  }
}
