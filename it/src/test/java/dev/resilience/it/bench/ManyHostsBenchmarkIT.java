package dev.resilience.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import legacy.observe.Targets;
import legacy.ops.Load;
import org.junit.jupiter.api.Test;

/** What the agent keeps in the heap for an application that calls thousands of hosts. */
class ManyHostsBenchmarkIT {
  private static final String POLICIES =
      "timeout: 10s, circuitBreaker: true, bulkhead: {maxConcurrentCalls: auto}";

  /** The JDK would keep a connection to each host, with buffers that dwarf what is measured. */
  private static final String[] FLAGS = {"-Xmx1g", "-Dhttp.keepAlive=false"};

  private final int hosts = Bench.size(4000, 8);
  private final Bench table =
      new Bench(
          "Heap with " + hosts + " hosts and the admin port on, beyond that of no agent",
          "rules",
          "guards",
          "before the first call",
          "after a call to each host",
          "MB against the target");

  @Test
  void theHeapThatManyHostsTake() throws Exception {
    int[] plain;
    try (App app = App.plain().flags(FLAGS).start()) {
      plain = kilobytesBeforeAndAfter(app);
    }
    measure("one for all hosts", "{name: all, http: '*', %s}".formatted(POLICIES), plain);
    if (Bench.FULL) {
      List<String> rules = new ArrayList<>();
      for (int zone = 0; zone < Targets.ZONES; zone++) {
        rules.add("{name: zone%1$d, http: '*.zone%1$d.test', %2$s}".formatted(zone, POLICIES));
      }
      measure("one for each 1,000 hosts", String.join(", ", rules), plain);
    }
    table.print();
  }

  private void measure(String label, String rules, int[] plain) throws IOException {
    try (App app = App.withRules("admin: {port: 0}\nrules: [" + rules + "]").flags(FLAGS).start()) {
      String url = app.awaitLog("dashboard at ").replaceFirst(".*dashboard at ", "");
      int[] kilobytes = kilobytesBeforeAndAfter(app);
      String guards;
      try (InputStream in = URI.create(url + "health").toURL().openStream()) {
        guards = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      }
      int count = guards.split("CLOSED", -1).length - 1;
      assertThat(count).isGreaterThanOrEqualTo(Math.min(hosts, 1000));
      double after = (kilobytes[1] - plain[1]) / 1024.0;
      table.row(
          label,
          count,
          Bench.format("%.1f MB", (kilobytes[0] - plain[0]) / 1024.0),
          Bench.format("%.1f MB", after),
          Bench.against(after, 8));
    }
  }

  private int[] kilobytesBeforeAndAfter(App app) {
    try (Server proxy = Server.start()) {
      proxy.on("/", Reply.ok("well"));
      int before = app.call(Load.class, "liveKilobytes").number();
      app.call(Targets.class, "getFromMany", hosts, proxy.port(), Bench.size(6000, 0)).value();
      return new int[] {before, app.call(Load.class, "liveKilobytes").number()};
    }
  }
}
