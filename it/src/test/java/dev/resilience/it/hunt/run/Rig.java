package dev.resilience.it.hunt.run;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.hunt.generate.Rule;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.judge.History;
import dev.resilience.it.hunt.judge.Period;
import dev.resilience.it.hunt.servers.Databases;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import legacy.hunt.jms.Broker;
import legacy.hunt.run.Threads;

/** The servers and the two JVMs of a hunt: one with the agent, and one without. */
public final class Rig implements AutoCloseable {
  private static final int PATIENCE_SECONDS = Integer.getInteger("hunt.patience", 30);
  private static final int AT_ONCE = 64;
  private static final Duration SPREAD = Duration.ofMillis(1500);
  private static final int LOOKS_A_SECOND = 4;
  private static final String AGENT_FAULT = "agent fault";

  private final Databases databases = new Databases();
  private final App plain = launch(App.plain());
  private final int brokerPort = plain.call(Broker.class, "start").number();
  private final App guarded = launch(App.withRules("rules: []"));
  private final AgentControl agent = new AgentControl(guarded);

  public Rig() throws Exception {}

  private static App launch(Launch launch) {
    return launch
        .libs("apache55", "apache45", "apache3", "okhttp4", "webflux5")
        .libs("hikari4", "jdbc-pools", "jdbc-drivers", "h2", "spring-jdbc5")
        .libraries(
            "org.apache.activemq:activemq-broker:5.16.7",
            "org.springframework:spring-jms:5.3.31",
            "org.springframework:spring-context:5.3.31",
            "org.apache.geronimo.components:geronimo-transaction:3.1.5",
            "com.alibaba:druid:1.2.24",
            "io.agroal:agroal-pool:2.5")
        .flags("-Xms256m", "-Xmx768m", "-Xss512k", "-XX:+EnableDynamicAgentLoading")
        .flags("-Dsun.net.http.retryPost=false", "-Dhunt.patience=" + PATIENCE_SECONDS)
        .flags(
            "-Dcom.mchange.v2.c3p0.management.ManagementCoordinator=com.mchange.v2.c3p0.management.NullManagementCoordinator")
        .tolerating(AGENT_FAULT)
        .start();
  }

  /** Runs scenarios that have the same disturbance, under the agent. */
  public List<Verdict> run(List<Scenario> scenarios) throws Exception {
    List<Scenario> compared =
        scenarios.stream().filter(each -> each.strictness().changesNothing()).toList();
    Future<List<Verdict>> twins = Threads.start(() -> runWithoutAgent(compared));
    List<Run> runs = prepare(scenarios, guarded);

    List<String> rules = rules(runs, Optional::of);
    agent.attach(rules);
    Disturber disturber = new Disturber(guarded, agent, rules, rules(runs, Rule::afterReload));
    CountDownLatch worked = new CountDownLatch(1);
    Future<List<Period>> disturbing =
        Threads.start(() -> disturber.disturbUntil(worked, scenarios.get(0).disturbance()));
    try {
      Together.run(runs, AT_ONCE, SPREAD, Run::work);
    } finally {
      worked.countDown();
    }
    List<Period> disturbed = Threads.await(disturbing);

    agent.attach(rules(runs, rule -> Optional.of(rule.calm())));
    Together.run(runs, runs.size(), Duration.ZERO, Run::recover);
    Map<Scenario, History> withoutAgent = new HashMap<>();
    Threads.await(twins).forEach(twin -> withoutAgent.put(twin.scenario(), twin.history()));
    return judgeAndClose(runs, agent::guardsInUse, disturbed, withoutAgent);
  }

  public List<Verdict> runWithoutAgent(List<Scenario> scenarios) throws Exception {
    List<Run> runs = prepare(scenarios, plain);
    Together.run(
        runs,
        AT_ONCE,
        Duration.ZERO,
        run -> {
          run.work();
          run.recover();
        });
    return judgeAndClose(runs, List::of, List.of(), Map.of());
  }

  /** Detaches, and returns the faults that the agent logged and the threads that it left behind. */
  public List<String> finish() throws Exception {
    agent.detach();
    Supplier<List<String>> threads =
        () -> guarded.threads().stream().filter(name -> name.startsWith("resilience-")).toList();
    for (int i = 0; i < 3 * PATIENCE_SECONDS * LOOKS_A_SECOND && !threads.get().isEmpty(); i++) {
      Thread.sleep(1000 / LOOKS_A_SECOND);
    }
    return Stream.concat(
            guarded.logLines(AGENT_FAULT).stream(),
            threads.get().stream().map(name -> "the thread " + name + " outlives the agent"))
        .toList();
  }

  /** The folder with the rules and the agent's log. */
  public Path folder() {
    return guarded.folder();
  }

  private List<Run> prepare(List<Scenario> scenarios, App app) throws SQLException {
    List<Run> runs = new ArrayList<>();
    for (Scenario scenario : scenarios) {
      runs.add(new Run(scenario, app, databases, brokerPort));
    }
    return runs;
  }

  private static List<String> rules(List<Run> runs, Function<Rule, Optional<Rule>> version) {
    return runs.stream().flatMap(run -> run.rules(version)).toList();
  }

  /** A run is judged again for as long as its verdict may change, with a limit. */
  private static List<Verdict> judgeAndClose(
      List<Run> runs,
      Callable<List<String>> guardsInUse,
      List<Period> disturbed,
      Map<Scenario, History> withoutAgent)
      throws Exception {
    Map<Run, Verdict> verdicts = new LinkedHashMap<>();
    List<Run> open = runs;
    for (int looks = 0; looks < PATIENCE_SECONDS * LOOKS_A_SECOND && !open.isEmpty(); looks++) {
      Thread.sleep(looks == 0 ? 0 : 1000 / LOOKS_A_SECOND);
      List<String> inUse = guardsInUse.call();
      for (Run run : open) {
        Optional<History> twin = Optional.ofNullable(withoutAgent.get(run.scenario));
        verdicts.put(run, Verdict.on(run.history(inUse, disturbed, twin)));
      }
      open = open.stream().filter(run -> verdicts.get(run).mayChange()).toList();
    }
    Together.run(runs, AT_ONCE, Duration.ZERO, Run::close);
    return List.copyOf(verdicts.values());
  }

  @Override
  public void close() throws SQLException {
    try (databases;
        plain) {
      guarded.close();
    }
  }
}
