package dev.resilience.it.kinds;

import static legacy.stores.Load.ACKNOWLEDGED;
import static legacy.stores.Load.REJECTED;
import static legacy.stores.Load.STOPPED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import legacy.stores.Load;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * What every kind of call with a server must pass. The server is frozen, stopped and restarted
 * under load, and the result is judged by what it stored.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class OutageSuite {
  private static final String RULE =
      """
      policies:
        again: {retry: {maxAttempts: 3, waitDuration: 10ms}}
      rules:
        - name: %s
          %s
          mode: %s
          timeout: %s
          policy: again
          circuitBreaker: {slidingWindowSize: 4, waitDurationInOpenState: %s, permittedNumberOfCallsInHalfOpenState: 1}
      """;

  private final List<String> servers = new ArrayList<>();
  private App app;

  /** Returns the running server. The subclass closes it, and may share it with other tests. */
  protected abstract StoreServer server();

  /** Returns the name of the application's {@code StoreClient}. */
  protected abstract String clientClass();

  /** Returns the rule's lines that select every server of the kind, as in {@code ldap: "*"}. */
  protected abstract String selector();

  /** Does the same for a kind that has to name each host and port, or has a second timeout. */
  protected String selector(List<String> servers, String timeout) {
    return selector();
  }

  /** Adds the client's library. */
  protected abstract Launch withLibraries(Launch launch);

  @BeforeAll
  void startTheApplication() {
    servers.add("127.0.0.1:" + server().port());
    app = withLibraries(App.withRules("rules: []")).start();
  }

  @AfterAll
  void endTheApplication() {
    if (app != null) {
      app.close();
    }
  }

  @Test
  void aFreezeAndARestartUnderLoadLoseNothingAndRepeatNothing() throws Exception {
    String name = use("outage", "enforce", "500ms", "200ms");
    load("begin", name, 4).value();
    awaitMore(name, ACKNOWLEDGED, 20);

    int stoppedBefore = count(name, STOPPED);
    server().freeze();
    try {
      Eventually.until("a write is stopped", () -> count(name, STOPPED) > stoppedBefore);
      awaitMore(name, REJECTED, 8);
    } finally {
      server().thaw();
    }
    awaitMore(name, ACKNOWLEDGED, 20);

    server().stop();
    try {
      awaitMore(name, REJECTED, 8);
    } finally {
      server().restart();
    }
    awaitMore(name, ACKNOWLEDGED, 20);

    assertThat(app.logLines(name, "127.0.0.1:" + server().port(), "-> OPEN")).isNotEmpty();
    assertStoredAsTold(name);
  }

  @Test
  void businessErrorsOpenNothing() throws Exception {
    String name = use("business", "enforce", "1m", "1h");
    for (Outcome outcome : app.repeat(8, Load.class, "misuse", name)) {
      assertThat(outcome.thrown().toString()).doesNotContain("rejected the call");
    }
    assertThat(load("write", name).text()).isEqualTo(ACKNOWLEDGED);
    assertThat(app.logLines(name, "-> OPEN")).isEmpty();
    assertStoredAsTold(name);
  }

  @Test
  void aServerThatHangsDoesNotCutOffAnother() throws Exception {
    String name = use("targets", "enforce", "1m", "1h");
    assertThat(load("write", name).text()).isEqualTo(ACKNOWLEDGED);
    try (Relay other = Relay.to(server().port())) {
      servers.add(other.address());
      reload(name, "enforce", "300ms", "1h");
      other.silence();
      load("open", "other", clientClass(), other.port()).value();
      Eventually.until("a write is rejected", () -> load("write", "other").text().equals(REJECTED));
      reload(name, "enforce", "1m", "1h");

      assertThat(load("write", name).text()).isEqualTo(ACKNOWLEDGED);
      assertThat(load("write", "other").text()).isEqualTo(REJECTED);
      assertThat(load("harm", "other").texts()).isEmpty();
    }
    assertStoredAsTold(name);
  }

  @Test
  void aShadowRuleLetsEveryWriteWaitOutAFreeze() throws Exception {
    String name = use("shadow", "shadow", "50ms", "1h");
    assertThat(load("write", name).text()).isEqualTo(ACKNOWLEDGED);
    load("begin", name, 4).value();
    awaitMore(name, ACKNOWLEDGED, 8);
    server().freeze();
    try {
      // The freeze is the fault, and lasts for several of the rule's timeouts.
      Thread.sleep(300);
    } finally {
      server().thaw();
    }
    awaitMore(name, ACKNOWLEDGED, 8);
    assertThat(assertStoredAsTold(name).values()).allMatch(ACKNOWLEDGED::equals);
  }

  /** Puts a rule of its own in force, opens a client, and returns the name of both. */
  private String use(String test, String mode, String timeout, String waitWhenOpen) {
    String name = test + "-" + app.pid();
    reload(name, mode, timeout, waitWhenOpen);
    load("open", name, clientClass(), server().port()).value();
    return name;
  }

  private void reload(String name, String mode, String timeout, String waitWhenOpen) {
    int before = app.logLines("reloaded ").size();
    String lines = selector(servers, timeout).strip().replace("\n", "\n    ");
    app.rewriteRules(RULE.formatted(name, lines, mode, timeout, waitWhenOpen));
    app.awaitLogLines(before + 1, "reloaded ");
  }

  private Map<?, ?> assertStoredAsTold(String name) throws Exception {
    Map<?, ?> told = (Map<?, ?>) load("end", name).value();
    assertThat(load("harm", name).texts()).isEmpty();
    List<String> stored = server().stored().stream().filter(id -> id.startsWith(name)).toList();
    assertThat(stored).doesNotHaveDuplicates().containsAll(idsTold(told, ACKNOWLEDGED));
    assertThat(stored)
        .as("writes that were rejected")
        .noneMatch(id -> REJECTED.equals(told.get(id)));
    return told;
  }

  private static List<String> idsTold(Map<?, ?> told, String outcome) {
    return told.keySet().stream()
        .filter(id -> outcome.equals(told.get(id)))
        .map(String::valueOf)
        .toList();
  }

  private void awaitMore(String name, String outcome, int more) {
    int before = count(name, outcome);
    Eventually.until("more writes are " + outcome, () -> count(name, outcome) >= before + more);
  }

  private int count(String name, String outcome) {
    return load("count", name, outcome).number();
  }

  private Outcome load(String method, Object... arguments) {
    return app.call(Load.class, method, arguments);
  }
}
