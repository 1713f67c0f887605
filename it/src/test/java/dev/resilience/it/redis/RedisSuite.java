package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static dev.resilience.it.redis.RedisApp.many;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import legacy.redis.Clients;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.args.ClientPauseMode;

/** What Jedis and Lettuce both pass. A test picks its rule by the port that it connects to. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RedisSuite {
  static final String STOPPED = "stopped the call";
  static final String REJECTED = "rejected the call";

  RedisApp application;
  Redis redis;
  Relay relay;

  /** The test's own connection, to the application's database. */
  Jedis stored;

  /** The ways to use the library. Tests that need only one take the first. */
  final List<String> ways;

  final String way;
  private final String[] libraries;
  private final Map<Rules, Relay> relays = new EnumMap<>(Rules.class);

  RedisSuite(List<String> libraries, String... ways) {
    this.libraries = libraries.toArray(String[]::new);
    this.ways = List.of(ways);
    way = ways[0];
  }

  abstract String rejectionClass();

  abstract String timeoutClass();

  /** The name of the client's method for HGETALL. */
  abstract String readOfWholeHash();

  /** The call of a script with one key. */
  abstract List<Object> script(String method, String text, String key);

  /** The call of BLPOP with no limit. */
  abstract List<Object> blockingPop(String key);

  abstract List<Object> acknowledge(String stream, String group);

  @BeforeAll
  void start() throws IOException {
    redis = new Redis();
    stored = redis.connect();
    stored.select(Clients.DATABASE);
    StringBuilder file = new StringBuilder("rules:\n" + Rules.MISSES.on(redis.port()));
    for (Rules rule : Rules.values()) {
      relays.put(rule, Relay.to(redis.port()));
      file.append(rule.on(relays.get(rule).port()));
    }
    application = new RedisApp(file.toString(), libraries);
  }

  @AfterAll
  void end() {
    try (Redis server = redis;
        Jedis own = stored;
        RedisApp started = application) {
      relays.values().forEach(Relay::close);
    }
  }

  @BeforeEach
  void emptyTheServer() {
    stored.flushAll();
    stored.configResetStat();
  }

  @AfterEach
  void closeClients() {
    relay.down();
    application.app.call(Clients.class, "closeAll");
    relay.resume();
    relay.up();
  }

  void use(Rules rule) {
    relay = relays.get(rule);
  }

  /** The first reply that a command gets. A busy machine may have some calls time out. */
  String reply(String through, Object... command) {
    Outcome[] last = new Outcome[1];
    Eventually.until(
        "a reply comes",
        () -> {
          last[0] = call(through, command);
          return last[0].returned() || !last[0].thrown().toString().contains(STOPPED);
        });
    return last[0].text();
  }

  /** Opens the clients, and sees that each has connected. */
  void connect(List<String> wanted) {
    for (String each : wanted) {
      Eventually.passes(() -> application.open(each, relay.port(), Redis.PASSWORD));
      Eventually.until(each + " connects", () -> call(each, "del", many("none")).returned());
    }
  }

  Outcome call(String through, Object... command) {
    return application.call(through, command(command));
  }

  Outcome call(String through, List<Object> command) {
    return application.call(through, command);
  }

  /** Has the server refuse all commands meanwhile, as it does when it loads its data. */
  void whileRefusing(Runnable action) {
    stored.configSet("replica-serve-stale-data", "no");
    stored.configSet("replica-read-only", "no");
    try (Relay primary = Relay.to(redis.port())) {
      primary.down();
      stored.slaveof("127.0.0.1", primary.port());
      action.run();
    } finally {
      stored.slaveofNoOne();
    }
  }

  void awaitRefusal() {
    Eventually.until("it is refused", () -> stored.info("errorstats").contains("MASTERDOWN"));
  }

  /** How often the server has run a command since the test began. */
  int runs(String command) {
    return stored
        .info("commandstats")
        .lines()
        .filter(line -> line.startsWith("cmdstat_" + command + ":"))
        .mapToInt(line -> Integer.parseInt(line.replaceAll(".*?:calls=(\\d+),.*", "$1")))
        .sum();
  }

  @Test
  void aTimeoutEndsTheCallAndNoLaterCallerGetsItsReply() {
    use(Rules.TIMEOUT);
    stored.mset("first", "1", "second", "2");
    connect(ways);

    relay.silence();
    for (String each : ways) {
      Outcome late = call(each, "get", "first");
      assertThat(late.thrown().types()).as(each).contains(timeoutClass());
      assertThat(late.thrown().toString()).contains(STOPPED);
      assertThat(late.leftInterrupted()).isFalse();
    }
    relay.resume();

    for (String each : ways) {
      assertThat(reply(each, "get", "second")).as(each).isEqualTo("2");
    }
  }

  @Test
  void anOpenCircuitRejectsCommandsButNoneThatGivesSomethingBack() {
    use(Rules.PATIENT);
    connect(List.of(way));
    assertThat(call(way, "setnx", "lock", "mine").returned()).isTrue();
    stored.mset("entry", "old", "scripted", "mine");
    stored.xgroupCreate("events", "group", null, true);
    String release = "return redis.call('del', KEYS[1])";
    String digest = stored.scriptLoad(release);
    application.app.call(Clients.class, "closeAll").value();
    use(Rules.FORCED_OPEN);
    connect(ways);

    for (String each : ways) {
      assertThat(call(each, "get", "entry").thrown().types()).as(each).contains(rejectionClass());
    }
    assertThat(call(way, "set", "entry", "x".repeat(100_000)).rejected()).isTrue();
    assertThat(call(way, script("eval", "return 1", "scripted")).rejected()).isTrue();
    assertThat(stored.get("entry")).isEqualTo("old");

    assertThat(call(way, "del", many("entry")).text()).isEqualTo("1");
    assertThat(call(way, "get", "lock").text()).isEqualTo("mine");
    assertThat(call(way, script("evalsha", digest, "lock")).text()).isEqualTo("1");
    assertThat(call(way, script("eval", release, "scripted")).text()).isEqualTo("1");
    assertThat(call(way, acknowledge("events", "group")).text()).isEqualTo("0");
  }

  @Test
  void nothingInATransactionOrAPipelineIsRejected() {
    use(Rules.FORCED_OPEN);
    connect(List.of(way));

    assertThat(call(way, "inTransaction", "count").text()).isEqualTo("[1, 2]");
    assertThat(call(way, "inPipeline", "count").text()).isEqualTo("[3, 4]");
    assertThat(call(way, "incr", "count").rejected()).isTrue();
    assertThat(stored.get("count")).isEqualTo("4");
  }

  @Test
  void aDeleteGetsANewConnectionWhileTheCircuitIsOpen() {
    use(Rules.BREAKER);
    connect(List.of(way));
    relay.silence();
    Eventually.until("the circuit opens", () -> call(way, "get", "entry").rejected());
    relay.resume();
    stored.set("entry", "old");

    application.app.call(Clients.class, "closeAll").value();
    application.open(way, relay.port(), Redis.PASSWORD);
    assertThat(call(way, "get", "entry").rejected()).isTrue();
    reply(way, "del", many("entry"));
    assertThat(stored.exists("entry")).isFalse();
  }

  @Test
  void businessErrorsOpenNothingAndAreNotRetried() {
    use(Rules.PATIENT_BREAKER);
    stored.rpush("list", "element");
    application.open(way, relay.port(), "wrong");
    for (int i = 0; i < 3; i++) {
      assertThat(call(way, "get", "list").thrown().toString()).contains("WRONGPASS");
    }
    connect(ways);

    for (String each : ways) {
      for (int i = 0; i < 3; i++) {
        assertThat(call(each, "get", "list").thrown().message()).startsWith("WRONGTYPE");
        assertThat(call(each, script("evalsha", "0".repeat(40), "list")).thrown().message())
            .startsWith("NOSCRIPT");
      }
    }
    assertThat(runs("get")).isEqualTo(3 * ways.size());
    assertThat(application.app.logLines(relay.address(), "-> OPEN")).isEmpty();
  }

  @Test
  void aCommandThatBlocksByDesignIsNoHang() {
    use(Rules.ONE_PERMIT);
    connect(ways);
    Running pop = application.app.start(Clients.class, "call", way, blockingPop("queue"));
    Eventually.until("it blocks", () -> stored.info("clients").contains("blocked_clients:1"));

    // Another connection's command gets the only permit, and outlasts the timeout meanwhile.
    relay.silence();
    assertThat(call(ways.get(1), "get", "key").thrown().message()).contains(STOPPED);
    relay.resume();
    stored.rpush("queue", "work");

    assertThat(pop.await().text()).contains("work");
  }

  @Test
  void aWriteThatMayHaveHappenedIsNotRetriedButAReadIs() {
    use(Rules.RETRY);
    connect(List.of(way));
    redis.freeze();
    try {
      assertThat(call(way, "incr", "count").thrown().message()).contains(STOPPED);
    } finally {
      redis.thaw();
    }
    Eventually.until("the write arrives", () -> stored.exists("count"));
    connect(List.of(way));
    assertThat(stored.get("count")).isEqualTo("1");

    relay.silence();
    Running read = application.app.start(Clients.class, "call", way, command("get", "count"));
    // Two timeouts in a row outlast the read's first attempt.
    call(way, "incr", "other").thrown();
    call(way, "incr", "other").thrown();
    assertThat(read.isDone()).isFalse();
    relay.resume();

    assertThat(read.await().text()).isEqualTo("1");
  }

  @Test
  void aServerThatRefusesAllWorkFailsAndItsRefusedWriteIsRetried() {
    use(Rules.PATIENT_RETRY);
    connect(List.of(way));
    Running[] write = new Running[1];
    whileRefusing(
        () -> {
          write[0] = application.app.start(Clients.class, "call", way, command("incr", "count"));
          awaitRefusal();
        });

    assertThat(write[0].await().text()).isEqualTo("1");
    assertThat(stored.get("count")).isEqualTo("1");
  }

  @Test
  void aPatternSelectsByCommandAndKey() {
    use(Rules.SOME_READS);
    connect(List.of(way));

    assertThat(call(way, "get", "product:1").rejected()).isTrue();
    assertThat(call(way, "mget", many("product:1", "user:1")).rejected()).isTrue();
    assertThat(call(way, "set", "product:hot:1", "lamp").text()).isEqualTo("OK");
    assertThat(call(way, "get", "product:hot:1").text()).isEqualTo("lamp");
    assertThat(call(way, "strlen", "product:1").text()).isEqualTo("0");
    assertThat(call(way, "get", "user:1").text()).isEqualTo("null");
  }

  @Test
  void aMissAnswersAReadAndOnlyItsFillIsDropped() {
    use(Rules.FORCED_MISSES);
    connect(ways);
    stored.mset("product:1", "old", "user:1", "ann");
    stored.hset("product:2", "name", "old");

    for (String each : ways) {
      List<String> outcomes =
          application.inTurn(
              each,
              command("get", "product:1"),
              command("set", "product:3", "unread"),
              command("set", "product:1", "x".repeat(100_000)),
              command("set", "product:1", "update"),
              command("hget", "product:2", "name"),
              command("hset", "product:2", "price", "9"),
              command("hset", "product:2", "name", "fill"),
              command("mget", many("product:1", "product:2")),
              command("mget", many("product:1", "user:1")),
              command("incr", "product:1"),
              command("get", "user:1"));
      assertThat(outcomes)
          .as(each)
          .map(text -> text.contains(REJECTED) ? "rejected" : text.replace("true", "1"))
          .containsExactly(
              "null",
              "rejected",
              "OK",
              "rejected",
              "null",
              "rejected",
              "1",
              "[null, null]",
              "rejected",
              "rejected",
              "ann");
      application.inTurn(each, command("set", "product:1", "fill"));
    }
    assertThat(runs("set") + runs("hset")).as("the test's own HSET").isEqualTo(1);
  }

  @Test
  void aWriteAfterAMissIsStoredIfTheServerTakesIt() {
    use(Rules.ONLY_READS_MISS);
    connect(ways);
    for (String each : ways) {
      stored.set("product:1", "old");

      assertThat(
              application.inTurn(
                  each, command("get", "product:1"), command("set", "product:1", "new")))
          .containsExactly("null", "OK");
      assertThat(stored.get("product:1")).as(each).isEqualTo("new");
    }
  }

  @Test
  void aWriteAfterAMissThatFailsIsReportedAndLeavesNoStaleEntry() {
    use(Rules.PATIENT_MISSES);
    connect(ways);
    for (String each : ways) {
      for (String write : List.of("set", "setnx")) {
        // The JVM takes the key of a SETNX for a lock from then on, so no other test uses this one.
        String key = "product:" + write;
        stored.mset(key, "old", "product:2", "kept");
        whileRefusing(
            () ->
                assertThat(
                        application.inTurn(each, command("get", key), command(write, key, "new")))
                    .as(each)
                    .satisfiesExactly(
                        read -> assertThat(read).isEqualTo("null"),
                        written -> assertThat(written).startsWith("MASTERDOWN")));

        assertThat(call(each, "get", "product:2").text()).isEqualTo("kept");
        assertThat(stored.keys("*")).as(each).containsExactly("product:2");
      }
    }
  }

  @Test
  void aFillOfAHashThatIsLostRemovesWhatWasMissedAndNoOtherField() {
    use(Rules.MISSES_AND_FILLS);
    connect(ways);
    for (String each : ways) {
      for (String hash : List.of("product:by field", "product:whole")) {
        stored.hset(hash, Map.of("name", "old", "price", "kept"));
      }
      stored.set("product:2", "kept");
      whileRefusing(
          () ->
              application.inTurn(
                  each,
                  command("hget", "product:by field", "name"),
                  command("hset", "product:by field", "name", "new"),
                  command(readOfWholeHash(), "product:whole"),
                  command("hset", "product:whole", "name", "new")));

      assertThat(call(each, "get", "product:2").text()).isEqualTo("kept");
      assertThat(stored.hgetAll("product:by field")).as(each).isEqualTo(Map.of("price", "kept"));
      assertThat(stored.exists("product:whole")).as(each).isFalse();
    }
  }

  @Test
  void anUpdateThatWasTakenForAFillLeavesNoStaleEntry() {
    use(Rules.MISSES_AND_FILLS);
    connect(ways);
    for (String each : ways) {
      stored.mset("product:1", "old", "product:2", "kept");
      relay.silence();
      assertThat(
              application.inTurn(
                  each, command("get", "product:1"), command("set", "product:1", "new")))
          .containsExactly("null", "OK");
      relay.resume();

      Eventually.passes(() -> assertThat(call(each, "get", "product:2").text()).isEqualTo("kept"));
      assertThat(stored.keys("*")).as(each).containsExactly("product:2");
    }
  }

  @Test
  void aFillAfterTheServersOwnMissIsStoredAndFailsNoCallerInAnOutage() {
    use(Rules.MISSES_AND_FILLS);
    connect(ways);
    for (String each : ways) {
      stored.flushAll();
      Eventually.until(
          "a fill is stored",
          () -> {
            application.inTurn(each, command("get", "product:1"), command("set", "product:1", "a"));
            return stored.exists("product:1");
          });

      // The server answers reads, and holds writes past the timeout.
      stored.clientPause(Eventually.PATIENCE.toMillis(), ClientPauseMode.WRITE);
      try {
        assertThat(
                application.inTurn(
                    each,
                    each.equals(way)
                        ? command("mget", many("product:1", "product:2"))
                        : command("get", "product:2"),
                    command("set", "product:2", "fill")))
            .as(each)
            .endsWith("OK");
      } finally {
        stored.sendCommand(Protocol.Command.CLIENT, "UNPAUSE");
      }
    }
  }

  @Test
  void aRampUpRejectsUpdatesButFailsNoFill() {
    use(Rules.ONE_PROBE_AND_FILLS);
    connect(List.of(way));
    whileRefusing(
        () ->
            Eventually.until(
                "the circuit opens", () -> call(way, "strlen", "product:0").rejected()));
    Eventually.until("a probe passes", () -> call(way, "strlen", "product:0").returned());

    // One call in twenty is let in, so some of these reads get the server's own miss.
    for (int i = 1; runs("get") < 5; i++) {
      String key = "product:" + i;
      assertThat(application.inTurn(way, command("get", key), command("set", key, "fill")))
          .containsExactly("null", "OK");
    }
    Eventually.until(
        "an update after a hit is rejected",
        () -> {
          // A dropped fill has its key deleted, so each round takes a new one.
          String key = "product:" + UUID.randomUUID();
          stored.set(key, "lamp");
          List<String> outcomes =
              application.inTurn(way, command("get", key), command("set", key, "new"));
          return outcomes.get(0).equals("lamp") && outcomes.get(1).contains(REJECTED);
        });
  }

  @Test
  void aDeleteThatTheServerRefusedIsDoneBeforeTheNextRead() {
    use(Rules.MISSES);
    connect(List.of(way));
    stored.mset("product:1", "old", "product:2", "kept");
    whileRefusing(
        () ->
            Eventually.passes(
                () ->
                    assertThat(call(way, "del", many("product:1")).thrown().message())
                        .startsWith("MASTERDOWN")));

    Eventually.passes(() -> assertThat(call(way, "get", "product:2").text()).isEqualTo("kept"));
    assertThat(stored.keys("*")).containsExactly("product:2");
  }

  @Test
  void listingTheKeysOfACacheToClearItOutlastsTheTimeout() {
    use(Rules.MISSES_AND_REST);
    connect(ways);
    stored.set("product:1", "old");
    relay.silence();
    Running listing =
        application.app.start(Clients.class, "call", way, command("keys", "product:*"));
    for (int i = 0; i < 2; i++) {
      assertThat(call(ways.get(1), "keys", "user:*").thrown().message()).contains(STOPPED);
    }
    relay.resume();

    assertThat(listing.await().text()).isEqualTo("[product:1]");
  }

  @Test
  void aHungOrAbsentServerGivesMissesUntilItIsBack() {
    use(Rules.MISSES);
    connect(ways);
    stored.set("product:1", "lamp");

    for (Runnable outage : List.<Runnable>of(relay::silence, relay::down)) {
      outage.run();
      for (String each : ways) {
        assertThat(call(each, "get", "product:1").text()).as(each).isEqualTo("null");
      }
    }
    relay.resume();
    relay.up();

    for (String each : ways) {
      Eventually.passes(() -> assertThat(call(each, "get", "product:1").text()).isEqualTo("lamp"));
    }
  }

  @Test
  void theAgentsOwnRateLimitMakesNoMiss() {
    use(Rules.LIMITED_MISSES);
    connect(List.of(way));
    stored.set("product:1", "lamp");

    assertThat(call(way, "get", "product:1").text()).isEqualTo("lamp");
    assertThat(call(way, "get", "product:1").rejected()).isTrue();
  }
}
