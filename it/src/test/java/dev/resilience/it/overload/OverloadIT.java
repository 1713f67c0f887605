package dev.resilience.it.overload;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Gate;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.time.Duration;
import java.util.List;
import legacy.http.JdkHttp;
import legacy.overload.Lookups;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OverloadIT {
  @AutoClose static final Server server = Server.start();

  @AutoClose
  static final App app =
      App.withRules(
              """
              rules:
                - {name: auto, http: "%s/auto", bulkhead: {maxConcurrentCalls: auto}}
                - {name: page, method: legacy.overload.Lookups.page, shed: {cpu: 30%%}}
              """
                  .formatted(server.address()))
          .flags("-XX:ActiveProcessorCount=1")
          .start();

  @Test
  void anAutoLimitStopsCallsPilingUpOnATargetThatHangs() {
    server.on("/auto", Reply.ok("well").after(Duration.ofMillis(5)));
    app.repeat(45, JdkHttp.class, "get", server.url("/auto"));
    Gate gate = new Gate();
    server.on("/auto", Reply.ok("late").after(gate));
    List<Running> burst = app.startMany(40, JdkHttp.class, "get", server.url("/auto"));
    Eventually.until(
        "each is in or out",
        () -> server.inFlight("/auto") + burst.stream().filter(Running::isDone).count() == 40);

    server.on("/auto", Reply.hang());
    Eventually.until(
        "a call is turned away",
        () -> {
          int before = server.requests("/auto").size();
          Running one = app.start(JdkHttp.class, "get", server.url("/auto"));
          Eventually.until(
              "it is in or out", () -> one.isDone() || server.requests("/auto").size() > before);
          one.interrupt();
          return one.await().rejected();
        });
    gate.open();
    burst.forEach(Running::await);
    server.on("/auto", Reply.ok("well"));
    Eventually.until(
        "calls pass again", () -> app.call(JdkHttp.class, "get", server.url("/auto")).returned());
  }

  @Test
  void callsAreShedWhileTheProcessIsBusyAndPassOnceItIsNot() {
    List<Running> burning = app.startMany(4, Lookups.class, "burn");
    Eventually.until("a call is shed", () -> app.call(Lookups.class, "page").rejected());
    app.awaitLog("shed for lack of CPU");
    app.call(Lookups.class, "rest");
    burning.forEach(Running::await);
    int[] inARow = {0};
    Eventually.until(
        "calls pass again",
        () -> (inARow[0] = app.call(Lookups.class, "page").returned() ? inARow[0] + 1 : 0) == 10);
  }
}
