package dev.resilience.it.hunt.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Area;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Shape;
import legacy.hunt.model.Step;
import legacy.hunt.model.Store;
import legacy.hunt.services.Unavailable;

/** Generates rules for a scenario. What they declare is read off its steps, and so is true. */
final class RuleGenerator {
  private static final String LAST_GOOD_FOR_ALL = "{lastGood: {sameForAllCallers: true}}";

  private final Dice dice;
  private final Scenario scenario;
  private final Policies policies;

  /** Retries and fallbacks change a call that fails, so they are unreached only where none does. */
  private final boolean mayRemedy;

  private final List<Rule> rules = new ArrayList<>();

  RuleGenerator(Dice dice, Scenario scenario) {
    this.dice = dice;
    this.scenario = scenario;
    policies = new Policies(dice, scenario);
    mayRemedy =
        scenario.strictness() != Strictness.UNREACHED
            || scenario.steps().allMatch(step -> step.fault == Fault.NONE);
  }

  List<Rule> rules() {
    if (scenario.uses(Area.SQL) && dice.chance(70)) {
      add("database", "jdbc: \"<database>\"", this::database);
    }
    if (scenario.uses(Area.HTTP) && dice.chance(85)) {
      addHttpRules();
    }
    if (scenario.uses(Area.STORE) && dice.chance(85)) {
      add("store", scenario.setup().store.selector + ": \"<store>\"", this::store);
    }
    for (int service = 0; service < scenario.setup().services.size(); service++) {
      if (dice.chance(85)) {
        addServiceRule(service);
      }
    }
    return rules;
  }

  private void add(String name, String selector, Supplier<Map<String, String>> settings) {
    boolean reloads = scenario.disturbance() == Disturbance.RELOAD && dice.chance(85);
    rules.add(new Rule(name, selector, settings.get(), reloads ? settings.get() : Map.of()));
  }

  private Map<String, String> database() {
    Map<String, String> settings = policies.limits();
    policies.maybe(40, settings, "idleTimeout", policies.timeout());
    if (remedies(50)) {
      boolean idempotent = isSafeToRepeat(Area.SQL) && !scenario.has(Kind.SESSION_LOCK);
      policies.retry(settings, idempotent);
      policies.maybe(30, settings, "retry.retryExceptions", "[java.sql.SQLException]");
    }
    policies.maybeInject(settings, "exception", "java.sql.SQLException");
    return settings;
  }

  private Map<String, String> store() {
    Map<String, String> settings = policies.limits();
    Store store = scenario.setup().store;
    policies.maybe(store == Store.TCP ? 80 : 0, settings, "idleTimeout", policies.timeout());
    policies.maybe(store == Store.KAFKA ? 50 : 0, settings, "rejectBuffered", "true");
    if (remedies(60) && store != Store.TCP) {
      policies.retry(settings, false);
    }
    return settings;
  }

  private void addHttpRules() {
    boolean byProxy = scenario.setup().http == Setup.HttpLibrary.URL_CONNECTION_BY_PROXY;
    if (!byProxy && remedies(12)) {
      // The rule keeps its queue and its mode at a reload, or new writes could pass the backlog.
      Map<String, String> settings = http("{queue: {directory: <queue>}}");
      settings.replace("mode", scenario.strictness() == Strictness.SHADOW ? "shadow" : "enforce");
      rules.add(new Rule("writes", "http: \"POST,PUT <host0>\"", settings, settings));
    }
    if (!byProxy && remedies(25)) {
      add("web", "http: \"<host0>\"", () -> http("{alternate: \"http://<host1>\"}"));
      add("standby", "http: \"<host1>\"", () -> http("{alternate: \"http://<host0>\"}"));
      return;
    }
    add(
        "web",
        dice.oneOf("http: \"<host0>\"", "http: [\"GET <host0>/**\", \"POST,PUT <host0>\"]"),
        () -> {
          Map<String, String> settings = http(remedies(50) ? fixedOrLastGood() : "");
          policies.maybe(8, settings, "except", "\"GET <host0>/*/items/1\"");
          policies.maybe(8, settings, "when.thread", "\"user-*\"");
          return settings;
        });
  }

  /** A fixed response says that it is one, and reports no write as done. */
  private String fixedOrLastGood() {
    return dice.oneOf(
        "{lastGood: {}}", "{response: {status: 503, body: " + Answers.UNAVAILABLE + "}}");
  }

  private Map<String, String> http(String fallback) {
    Map<String, String> settings = policies.limits();
    boolean idempotent = isSafeToRepeat(Area.HTTP) && dice.chance(50);
    policies.maybe(40, settings, "idleTimeout", policies.timeout());
    if (remedies(60)) {
      policies.retry(settings, idempotent);
      policies.maybe(30, settings, "retry.retryStatuses", "[429, 5xx]");
    }
    if (dice.chance(15)) {
      policies.hedge(settings, idempotent);
    }
    if (settings.containsKey("circuitBreaker.slidingWindowSize")) {
      policies.maybe(10, settings, "circuitBreaker.healthCheck", "/health");
    }
    if (!fallback.isEmpty()) {
      settings.put("fallback", "[" + fallback + "]");
    }
    policies.maybeUseThreadPool(4, settings);
    policies.maybeInject(settings, "status", "503");
    return settings;
  }

  private void addServiceRule(int service) {
    Shape shape = scenario.setup().services.get(service);
    boolean wildcard = dice.chance(30);
    String type = "<service" + service + ">.";
    add(
        Rule.serviceName(service),
        "method: \"" + type + (wildcard ? "*" : shape.method) + "\"",
        () -> {
          Map<String, String> settings = service(service, shape, wildcard);
          policies.maybe(wildcard ? 15 : 0, settings, "except", "\"" + type + "fetch\"");
          return settings;
        });
  }

  private Map<String, String> service(int service, Shape shape, boolean wildcard) {
    Map<String, String> settings = policies.limits();
    List<Kind> inside =
        callsOf(service, scenario.steps()).flatMap(Step::all).map(s -> s.kind).toList();
    if (inside.stream().allMatch(Kind::isSafeToRepeat)) {
      if (remedies(70)) {
        policies.retry(settings, true);
      }
      if (shape.returnsFuture() && dice.chance(30)) {
        policies.hedge(settings, true);
      }
    }
    if (shape != Shape.PERIODIC && remedies(65)) {
      boolean onlyReads = inside.stream().noneMatch(Kind::writes);
      settings.put("fallback", "[" + fallback(shape, wildcard, onlyReads) + "]");
    }
    if (shape == Shape.LEASE && !wildcard) {
      policies.maybe(70, settings, "failedResults", "[{isOk: false}]");
    }
    if (settings.containsKey("timeout")) {
      policies.maybe(10, settings, "interruptOnTimeout", "false");
      policies.maybe(shape == Shape.FUTURE ? 40 : 0, settings, "cancelRunningFuture", "true");
    }
    policies.maybe(
        shape == Shape.UNCHECKED ? 30 : 0, settings, "throw", Unavailable.class.getName());
    // A thread pool does not carry its caller's transaction or connection.
    policies.maybeUseThreadPool(isCalledOnAConnection(service) ? 0 : 12, settings);
    policies.maybeInject(
        settings,
        "exception",
        shape.runsOnCallersThread() ? shape.caught.getName() : "java.lang.IllegalStateException");
    return settings;
  }

  private String fallback(Shape shape, boolean wildcard, boolean onlyReads) {
    String method = "{method: " + Unavailable.class.getName() + ".answer}";
    if (wildcard) {
      return method;
    }
    if (shape == Shape.LEASE) {
      return "{value: null}";
    }
    String value = "{value: " + Answers.UNAVAILABLE + "}";
    return dice.oneOf(method, value, onlyReads ? LAST_GOOD_FOR_ALL : value);
  }

  private boolean remedies(int percent) {
    return mayRemedy && dice.chance(percent);
  }

  private boolean isSafeToRepeat(Area area) {
    return scenario.steps().allMatch(step -> step.kind.area != area || step.kind.isSafeToRepeat());
  }

  private boolean isCalledOnAConnection(int service) {
    Stream<Step> onConnections =
        scenario.steps().filter(step -> step.kind.area == Area.SQL).flatMap(Step::all);
    return callsOf(service, onConnections).findAny().isPresent();
  }

  private static Stream<Step> callsOf(int service, Stream<Step> steps) {
    return steps.filter(step -> step.kind == Kind.CALL && step.number == service);
  }
}
