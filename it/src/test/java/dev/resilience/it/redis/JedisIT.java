package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static dev.resilience.it.redis.RedisApp.many;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Running;
import java.util.List;
import legacy.redis.Clients;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.args.ClientPauseMode;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class JedisIT extends RedisSuite {
  /** The order of the tests that replace the suite's rules. */
  private static final int AFTER_THE_SUITE = Integer.MAX_VALUE - 1;

  JedisIT() {
    super(
        List.of(Versions.NEWEST_JEDIS, "io.github.resilience4j:resilience4j-all:2.4.0"),
        "pool",
        "single",
        "testing pool");
  }

  @Override
  String rejectionClass() {
    return "redis.clients.jedis.exceptions.JedisConnectionException";
  }

  @Override
  String readOfWholeHash() {
    return "hgetAll";
  }

  @Override
  String timeoutClass() {
    return rejectionClass();
  }

  @Override
  List<Object> script(String method, String text, String key) {
    return command(method, text, 1, many(key));
  }

  @Override
  List<Object> blockingPop(String key) {
    return command("blpop", 0, many(key));
  }

  @Override
  List<Object> acknowledge(String stream, String group) {
    return command("acknowledge", stream, group);
  }

  @Test
  void adaptersThatOnlyTroubleNeedsAreInitializedByTheFirstCall() {
    use(Rules.MISSES);
    Launch launch = RedisApp.quiet(App.withRules("rules: [{name: cache, redis: '*'}]"));
    try (App app = launch.libraries(Versions.NEWEST_JEDIS).flags("-Xlog:class+init").start()) {
      app.call(Clients.class, "open", "single", relay.port(), Redis.PASSWORD).value();
      app.call(Clients.class, "call", "single", command("get", "key")).value();

      assertThat(app.stdout())
          .contains("Initializing 'dev/resilience/agent/clients/redis/jedis/RetryingExecutor'");
    }
  }

  @Test
  void aTransactionThatATimeoutHasEndedCannotGoOnWithoutItsWatch() {
    use(Rules.TIMEOUT);
    connect(List.of("single"));
    Eventually.until("it watches", () -> call("single", "watch", many("count")).returned());
    relay.silence();
    assertThat(call("single", "get", "count").thrown().message()).contains(STOPPED);
    relay.resume();

    assertThat(call("single", "inTransaction", "count").thrown().types()).contains(timeoutClass());
    assertThat(stored.exists("count")).isFalse();
  }

  @Test
  @Order(AFTER_THE_SUITE)
  void aMethodThatHasWrittenInItsCallersTransactionIsNotRetried() {
    use(Rules.PATIENT);
    reload(
        "rules: [{name: code, method: legacy.redis.JedisClients.incrementAndFail, retry: {idempotent: true}}]");
    connect(List.of(way));

    assertThat(call(way, "failInTransaction", "count").text()).isEqualTo("[1]");
  }

  @Test
  void aPipelineAndAWriteThatFillsTheSocketEndOnTime() {
    use(Rules.MISSES);
    application.open(way, redis.port(), Redis.PASSWORD);
    for (List<Object> hanging :
        List.of(
            command("inPipeline", "product:1"),
            command("set", "product:2", "x".repeat(20_000_000)))) {
      Eventually.until("it connects", () -> call(way, "get", "none").returned());
      redis.freeze();
      try {
        assertThat(call(way, hanging).thrown().message()).contains(STOPPED);
      } finally {
        redis.thaw();
      }
    }
    assertThat(reply(way, "strlen", "product:2")).isEqualTo("0");
  }

  @Test
  void aLargeUpdateAfterAMissThatTimesOutLeavesNoStaleEntry() {
    use(Rules.MISSES);
    application.open(way, redis.port(), Redis.PASSWORD);
    stored.mset("product:1", "old", "product:2", "kept");
    Eventually.until("it connects", () -> call(way, "get", "product:1").text().equals("old"));

    redis.freeze();
    try {
      List<Object> update = command("set", "product:1", "x".repeat(20_000_000));
      List<String> outcomes = application.inTurn(way, command("get", "product:1"), update);
      assertThat(outcomes.get(0)).isEqualTo("null");
      assertThat(outcomes.get(1)).contains(STOPPED);
    } finally {
      redis.thaw();
    }
    Eventually.passes(() -> assertThat(call(way, "get", "product:2").text()).isEqualTo("kept"));
    assertThat(stored.keys("*")).containsExactly("product:2");
  }

  @Test
  void aDeleteOnANewConnectionToAFrozenServerIsDoneWhenItWakes() {
    use(Rules.MISSES);
    application.open(way, redis.port(), Redis.PASSWORD);
    stored.set("product:1", "old");
    Eventually.until("it connects", () -> call(way, "get", "product:1").text().equals("old"));

    redis.freeze();
    try {
      assertThat(call(way, "get", "product:1").text()).isEqualTo("null");
      assertThat(call(way, "del", many("product:1")).thrown().message()).contains(STOPPED);
    } finally {
      redis.thaw();
    }
    Eventually.until("the entry is gone", () -> !stored.exists("product:1"));
  }

  @Test
  void aDatabaseIsAcceptedInTheServersPlaceOnlyIfTheServerHasAcceptedIt() {
    use(Rules.LOGINS);
    connect(List.of("single"));
    stored.set("user:1", "ann");

    assertThat(call("single", "auth", "wrong").thrown().message()).startsWith("WRONGPASS");
    assertThat(call("single", "select", 99).thrown().message()).contains("out of range");
    assertThat(call("single", "get", "user:1").text()).isEqualTo("ann");

    relay.down();
    application.open("configured", relay.port(), Redis.PASSWORD);
    assertThat(call("configured", "select", Clients.DATABASE).text()).isEqualTo("OK");
    assertThat(call("configured", "get", "product:1").text()).isEqualTo("null");
    assertThat(call("configured", "auth", "wrong").thrown().types()).contains(rejectionClass());
    relay.up();
    assertThat(call("configured", "get", "user:1").text()).isEqualTo("ann");
  }

  @Test
  void onlyTheServerTellsACallerThatItsLoginSucceeded() {
    use(Rules.LOGINS);
    connect(List.of("single"));
    // Jedis 2 lets no application write a command to a connection by hand.
    List<String> logins =
        Versions.NEWEST_JEDIS.contains(":2.") ? List.of("auth") : List.of("auth", "authByHand");

    whilePasswordIs(
        "changed",
        () -> {
          for (String login : logins) {
            assertThat(call("single", login, Redis.PASSWORD).thrown().message())
                .startsWith("WRONGPASS");
          }
        });

    relay.down();
    for (String login : logins) {
      assertThat(call("single", login, Redis.PASSWORD).thrown().types()).contains(rejectionClass());
      assertThat(call("single", "get", "product:1").text()).isEqualTo("null");
    }
    application.open("pool", relay.port(), Redis.PASSWORD);
    assertThat(call("pool", "get", "product:1").text()).isEqualTo("null");
    relay.up();
    assertThat(call("single", "auth", Redis.PASSWORD).text()).isEqualTo("OK");
  }

  @ParameterizedTest
  @ValueSource(strings = {"single", "RESP3"})
  void aConnectionThatTimedOutCanLogInWithAPasswordThatHasChangedSince(String client) {
    use(Rules.TIMEOUT);
    stored.set("key", "value");
    connect(List.of(client));
    timeOutARead(client);

    whilePasswordIs(
        "changed",
        () -> {
          Eventually.passes(
              () ->
                  assertThat(call(client, "auth", "wrong").thrown().message())
                      .startsWith("WRONGPASS"));
          assertThat(reply(client, "auth", "changed")).isEqualTo("OK");
          assertThat(reply(client, "get", "key")).isEqualTo("value");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"single", "RESP3"})
  void aConnectionThatTimedOutIsRestoredWithItsLatestPassword(String client) {
    use(Rules.TIMEOUT);
    stored.set("key", "value");
    connect(List.of(client));

    whilePasswordIs(
        "changed",
        () -> {
          Eventually.passes(() -> assertThat(reply(client, "auth", "changed")).isEqualTo("OK"));
          timeOutARead(client);

          Eventually.passes(() -> assertThat(reply(client, "get", "key")).isEqualTo("value"));
        });
  }

  @Test
  void aConnectionThatTimedOutCanLogInAsAUserWhoMayNotSelectItsDatabase() {
    use(Rules.TIMEOUT);
    stored.set("key", "value");
    stored.aclSetUser("reader", "on", ">secret", "~*", "+get");
    connect(List.of("single"));
    timeOutARead("single");

    Eventually.passes(
        () -> assertThat(reply("single", "auth", "reader", "secret")).isEqualTo("OK"));

    assertThat(reply("single", "get", "key")).isEqualTo("value");
  }

  @Test
  void aDeleteThatFailedInAnOutageIsDoneBeforeTheNextRead() {
    use(Rules.MISSES);
    connect(List.of(way));
    stored.mset("product:1", "old", "product:2", "kept", "lock", "of another");
    relay.down();
    assertThat(call(way, "del", many("product:1")).returned()).isFalse();
    assertThat(call(way, "del", many("lock")).returned()).isFalse();
    relay.up();

    Eventually.passes(() -> assertThat(call(way, "get", "product:2").text()).isEqualTo("kept"));
    assertThat(stored.keys("*")).containsExactlyInAnyOrder("product:2", "lock");
  }

  @Test
  @DisabledIfSystemProperty(named = "redis.jedis", matches = "[2-6]\\..*")
  void aMultiDbClientDoesNotRepeatAWriteThatTimedOut() {
    use(Rules.TIMEOUT);
    connect(List.of("multi-db"));
    // The server holds the first sending until its connection ends, and would run a second one.
    stored.clientPause(Eventually.PATIENCE.toMillis(), ClientPauseMode.WRITE);
    Running write =
        application.app.start(Clients.class, "call", "multi-db", command("incr", "count"));
    for (String held : List.of("blocked_clients:1", "blocked_clients:0")) {
      Eventually.until(held, () -> write.isDone() || stored.info("clients").contains(held));
    }
    stored.sendCommand(Protocol.Command.CLIENT, "UNPAUSE");

    assertThat(write.await().thrown().types()).contains(timeoutClass());
    assertThat(reply("multi-db", "get", "count")).isEqualTo("null");
  }

  @Test
  @Order(AFTER_THE_SUITE - 1)
  void aConnectionThatWasPutOffOrTimedOutWorksAfterItsRuleIsRemoved() {
    use(Rules.MISSES);
    stored.set("product:1", "lamp");
    connect(List.of("another single"));
    relay.silence();
    assertThat(call("another single", "strlen", "product:1").thrown().message()).contains(STOPPED);
    relay.resume();
    relay.down();
    application.open("configured", relay.port(), Redis.PASSWORD);
    relay.up();
    reload("rules: []");

    assertThat(call("configured", "get", "product:1").text()).isEqualTo("lamp");
    assertThat(call("another single", "get", "product:1").text()).isEqualTo("lamp");
  }

  @Test
  @Order(AFTER_THE_SUITE + 1)
  void aConnectionOlderThanTheAgentTimesOutOnlyIfAPoolReplacesIt() {
    use(Rules.TIMEOUT);
    stored.set("key", "value");
    reload("rules: [] # Nothing is woven.");
    connect(List.of("pool", "single"));
    reload("rules:\n" + Rules.TIMEOUT.on(relay.port()));

    relay.silence();
    Running read = application.app.start(Clients.class, "call", "single", command("get", "key"));
    for (int i = 0; i < 2; i++) {
      assertThat(call("pool", "get", "key").thrown().toString()).contains(STOPPED);
    }
    relay.resume();

    assertThat(read.await().text()).isEqualTo("value");
    assertThat(reply("pool", "get", "key")).isEqualTo("value");
    application.app.awaitLog(relay.address(), "is not guarded");
  }

  private void reload(String rules) {
    int before = application.app.logLines("reloaded ").size();
    application.app.rewriteRules(rules);
    application.app.awaitLogLines(before + 1, "reloaded ");
  }

  @Test
  void aSubscriptionIsNoHangAndItsConnectionIsGuardedAfterwards() {
    use(Rules.TIMEOUT);
    connect(List.of(way, "single"));
    var message = application.app.start(Clients.class, "call", "single", command("listen", "news"));
    Eventually.until("it listens", () -> stored.pubsubChannels("*").contains("news"));
    relay.silence();
    assertThat(call(way, "get", "key").thrown().message()).contains(STOPPED);
    relay.resume();
    stored.publish("news", "hello");
    assertThat(message.await().text()).isEqualTo("hello");

    relay.silence();
    assertThat(call("single", "get", "key").thrown().message()).contains(STOPPED);
  }

  private void timeOutARead(String client) {
    relay.silence();
    assertThat(call(client, "get", "key").thrown().message()).contains(STOPPED);
    relay.resume();
  }

  private void whilePasswordIs(String password, Runnable steps) {
    stored.configSet("requirepass", password);
    try {
      steps.run();
    } finally {
      stored.configSet("requirepass", Redis.PASSWORD);
    }
  }
}
