package dev.resilience.it.hunt.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Running;
import dev.resilience.it.hunt.generate.Rule;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.judge.Executions;
import dev.resilience.it.hunt.judge.History;
import dev.resilience.it.hunt.judge.Period;
import dev.resilience.it.hunt.servers.BrokerDependency;
import dev.resilience.it.hunt.servers.DatabaseDependency;
import dev.resilience.it.hunt.servers.Dependency;
import dev.resilience.it.hunt.servers.Faults;
import dev.resilience.it.hunt.servers.HttpDependency;
import dev.resilience.it.hunt.servers.Origin;
import dev.resilience.it.hunt.servers.Records;
import dev.resilience.it.hunt.servers.StoreDependency;
import dev.resilience.it.kinds.StoreServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import legacy.hunt.model.Area;
import legacy.hunt.model.Program;
import legacy.hunt.model.Report;
import legacy.hunt.model.Step;
import legacy.hunt.run.Applications;
import org.jspecify.annotations.Nullable;

/** One run of a scenario in one JVM, with servers of its own. */
final class Run {
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  final Scenario scenario;

  private final int number = NUMBERS.incrementAndGet();
  private final App app;
  private final Map<Integer, Step> steps;
  private final Faults faults;
  private final Map<Area, Dependency> dependencies = new EnumMap<>(Area.class);
  private final Map<String, String> placeholders = new HashMap<>();
  private final Path queue;
  private volatile @Nullable Report report;

  Run(Scenario scenario, App app, Servers servers) throws Exception {
    this.scenario = scenario;
    this.app = app;
    steps =
        Stream.concat(scenario.steps(), scenario.probes().stream().flatMap(Step::all))
            .collect(Collectors.toMap(step -> step.id, step -> step));
    faults = new Faults(steps);
    queue = app.folder().resolve("queues/run" + number);
    if (scenario.uses(Area.SQL)) {
      dependencies.put(
          Area.SQL, new DatabaseDependency(servers.databases, scenario, number, faults));
    }
    if (scenario.uses(Area.HTTP)) {
      dependencies.put(Area.HTTP, new HttpDependency(scenario, number, faults));
    }
    if (scenario.uses(Area.JMS)) {
      dependencies.put(Area.JMS, new BrokerDependency(servers.brokerPort, faults));
    }
    if (scenario.uses(Area.STORE)) {
      StoreServer server = servers.stores.of(scenario.setup().store);
      dependencies.put(Area.STORE, new StoreDependency(server, number, faults));
    }
    dependencies.values().forEach(dependency -> placeholders.putAll(dependency.placeholders()));
    placeholders.put("<queue>", "queues/run" + number);
    for (int service = 0; service < scenario.setup().services.size(); service++) {
      placeholders.put("<service" + service + ">", Program.serviceClass(number, service));
    }
  }

  /** The run's lines of a rules file. A rule for a server that the shrinker cut is left out. */
  Stream<String> rules(Function<Rule, Optional<Rule>> version) {
    return scenario.rules().stream()
        .flatMap(rule -> version.apply(rule).stream())
        .map(rule -> fillIn(rule.yaml(rulePrefix())))
        .filter(line -> !line.contains("<"));
  }

  /** Runs the workers to their end, and then ends the faults. */
  void work() {
    Map<Area, List<String>> addresses = new EnumMap<>(Area.class);
    dependencies.forEach((area, dependency) -> addresses.put(area, dependency.addresses()));
    call(
        "work",
        new Program(
            number,
            scenario.setup(),
            scenario.roots(),
            scenario.probes(),
            addresses,
            ClassCopies.of(scenario, number)));
    faults.end();
  }

  void recover() {
    report = (Report) call("recover", number);
  }

  History history(List<String> guardsInUse, List<Period> disturbed, Optional<History> withoutAgent)
      throws Exception {
    Report told = Objects.requireNonNull(report);
    Map<Area, Records> records = new EnumMap<>(Area.class);
    for (Map.Entry<Area, Dependency> each : dependencies.entrySet()) {
      records.put(each.getKey(), each.getValue().records(told));
    }
    return new History(
        scenario,
        steps,
        new Executions(told),
        told.damage,
        records,
        setAside(),
        guardsInUse.stream().filter(guard -> guard.startsWith(rulePrefix())).toList(),
        disturbed,
        withoutAgent);
  }

  void close() throws IOException {
    call("close", number);
    for (Dependency dependency : dependencies.values()) {
      dependency.close();
    }
  }

  private Set<Origin> setAside() throws IOException {
    Set<Origin> origins = new HashSet<>();
    if (Files.isDirectory(queue.resolve("aside"))) {
      try (Stream<Path> files = Files.walk(queue.resolve("aside"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          Origin.in(Files.readString(file, ISO_8859_1)).ifPresent(origins::add);
        }
      }
    }
    return origins;
  }

  private String rulePrefix() {
    return "run" + number + "-";
  }

  private String fillIn(String line) {
    for (Map.Entry<String, String> placeholder : placeholders.entrySet()) {
      line = line.replace(placeholder.getKey(), placeholder.getValue());
    }
    return line;
  }

  /** The application's own patience bounds these calls, and on a busy machine it is long. */
  private Object call(String phase, Object argument) {
    Running running = app.start(Applications.class, phase, argument);
    while (true) {
      try {
        return running.await().value();
      } catch (AssertionError noAnswer) {
        if (!(noAnswer.getCause() instanceof TimeoutException)) {
          throw noAnswer;
        }
      }
    }
  }
}
