package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.inbound.WebApplication;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import legacy.inbound.Mill;
import legacy.overload.OpenLoad;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Goodput in Tomcat 9 at three times its capacity, against its peak goodput.
 *
 * <p>Tomcat has its default settings. In the first table its servlet sleeps for 100 ms on one of 10
 * workers, which makes 100 requests a second. In the second it computes for 20 ms on one worker, in
 * a JVM that sees one processor, which makes 50 and leaves the other core to the load. Work is done
 * even for a client that has left.
 *
 * <p>The load is open-loop, from another JVM, and a user leaves after 1 s. Goodput is the 200s
 * within that time, for each second. Each row is a run of 10 s, of which the first 3 are left out.
 * The peak is the best of the unguarded runs at 90% and 100% of capacity, and never taken as less
 * than the goodput of a guarded run. Shedding at 90% leaves a tenth of the processor idle by
 * design, so it cannot keep much more than 90% of the peak.
 */
class InboundBenchmarkIT {
  private static final int MILLIS = Bench.size(10_000, 300);
  private static final int SETTLING = Bench.size(3_000, 0);
  private static final int PATIENCE = Bench.size(1_000, 30_000);

  @AutoClose
  static final App app =
      WebApplication.withTomcat(
          App.withRules(
                  """
              rules:
                - {name: bulkhead, inbound: /shop/mill/bulkhead, bulkhead: {maxConcurrentCalls: %d}}
                - {name: auto, inbound: /shop/mill/auto, bulkhead: {maxConcurrentCalls: auto}}
                - {name: shed, inbound: /shop/mill/shed, shed: {cpu: %d%%}}
                - {name: shed-late, inbound: /shop/mill/shed-late, shed: {cpu: 97%%}}
              """
                      .formatted(Bench.size(25, 2), Bench.size(90, 1)))
              .flags("-XX:ActiveProcessorCount=1"),
          "tomcat9");

  private static String mill;

  @BeforeAll
  static void startTomcat() throws Exception {
    mill = "http://127.0.0.1:" + WebApplication.inTomcat(app, "javax") + "/shop/mill/";
    send("none?sleep=0", 500, Bench.size(2_000, 1));
  }

  @Test
  void aBulkheadOnWorkThatWaits() throws Exception {
    int capacity = Mill.SLEEPERS * 10;
    Map<String, Requests> guarded = new LinkedHashMap<>();
    guarded.put("bulkhead of 25", measure("bulkhead?sleep=100", 3 * capacity));
    send("auto?sleep=100", capacity / 2, SETTLING + 1);
    guarded.put("auto, after 3 s at half capacity", measure("auto?sleep=100", 3 * capacity));
    assertThat(guarded.get("bulkhead of 25").count(503)).isPositive();
    compare("Tomcat, with work that waits", "none?sleep=100", capacity, guarded);
  }

  @Test
  void sheddingOnWorkThatComputes() throws Exception {
    int capacity = 50;
    Requests shed = measure("shed?spin=20", 3 * capacity);
    if (Bench.FULL) {
      assertThat(shed.count(503)).as("requests shed; Tomcat needs a core to itself").isPositive();
    } else {
      // Shedding begins only once the CPU has been busy for a while, which a miniature may outrun.
      Eventually.until("requests are shed", () -> measure("shed?spin=20", capacity).count(503) > 0);
    }
    Map<String, Requests> guarded = new LinkedHashMap<>(Map.of("shed at 90%", shed));
    guarded.put("shed at 97%", measure("shed-late?spin=20", 3 * capacity));
    compare("Tomcat, with work that computes", "none?spin=20", capacity, guarded);
  }

  private static void compare(
      String title, String bare, int capacity, Map<String, Requests> guarded) throws Exception {
    Map<String, Requests> runs = new LinkedHashMap<>();
    for (int percent : Bench.size(List.of(90, 100, 300), List.of(300))) {
      Requests run = measure(bare, capacity * percent / 100);
      assertThat(run.count(503)).isZero();
      runs.put("no rule, " + percent + "% of capacity", run);
    }
    guarded.forEach((rule, run) -> runs.put(rule + ", 300% of capacity", run));
    double peak = runs.values().stream().mapToDouble(Requests::goodput).max().orElseThrow();
    assertThat(peak).isPositive();

    Bench table =
        new Bench(title, "run", "sent", "503", "unanswered", "goodput a second", "share of peak");
    runs.forEach(
        (name, run) ->
            table.row(
                name,
                run.sent(),
                run.count(503),
                run.count(OpenLoad.UNANSWERED),
                Bench.format("%.1f", run.goodput()),
                guarded.containsValue(run)
                    ? Bench.atLeast(run.goodput() / peak, 0.9)
                    : Bench.format("%.3f", run.goodput() / peak)));
    table.print();
  }

  private static Requests measure(String path, int perSecond) throws Exception {
    return send(path, perSecond, MILLIS).between(SETTLING, MILLIS);
  }

  private static Requests send(String path, int perSecond, int millis) throws Exception {
    long until = System.currentTimeMillis() + millis + PATIENCE;
    Requests sent =
        new Requests.Load(perSecond, millis, PATIENCE).send(mill + path + "&until=" + until);
    // This request is served after the backlog, which does no more work once its time is up.
    new Requests.Load(1, 1, 60_000)
        .send(mill + "none" + path.substring(path.indexOf('?')) + "&until=0");
    return sent;
  }
}
