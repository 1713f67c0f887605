package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static dev.resilience.it.redis.RedisApp.many;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Running;
import java.util.List;
import java.util.stream.IntStream;
import legacy.redis.Clients;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.args.ClientPauseMode;

class LettuceIT extends RedisSuite {
  LettuceIT() {
    super(List.of(Versions.NEWEST_LETTUCE), "sync", "async", "reactive");
  }

  @Override
  String rejectionClass() {
    return "io.lettuce.core.RedisConnectionException";
  }

  @Override
  String readOfWholeHash() {
    return "hgetall";
  }

  @Override
  String timeoutClass() {
    return "io.lettuce.core.RedisCommandTimeoutException";
  }

  @Override
  List<Object> script(String method, String text, String key) {
    return command("script", method, text, key);
  }

  @Override
  List<Object> blockingPop(String key) {
    return command("blpop", 0L, many(key));
  }

  @Override
  List<Object> acknowledge(String stream, String group) {
    return command("xack", stream, group, many("1-1"));
  }

  @Test
  void bufferedWritesOutlastAnOpenCircuitAndTheirTimeoutInOrder() {
    use(Rules.ANOTHER_BREAKER);
    connect(ways);
    stored.set("entry", "old");
    relay.down();
    Eventually.until("the circuit opens", () -> call("async", "get", "key").rejected());

    application.app.call(Clients.class, "pushAndForget", "async", "events", 50).value();
    assertThat(call("reactive", "incr", "count").thrown().message()).contains(STOPPED);
    assertThat(call("sync", "del", many("entry")).thrown().message()).contains(STOPPED);
    assertThat(call("sync", "incr", "refused").rejected()).isTrue();
    relay.up();

    Eventually.passes(
        () -> {
          assertThat(stored.lrange("events", 0, -1))
              .isEqualTo(IntStream.range(0, 50).mapToObj(String::valueOf).toList());
          assertThat(stored.keys("*")).containsExactlyInAnyOrder("events", "count");
        });
    assertThat(stored.get("count")).isEqualTo("1");
  }

  @Test
  void rejectBufferedDropsAWriteThatTimesOutInTheBuffer() {
    use(Rules.REJECT_BUFFERED);
    connect(List.of("async"));
    relay.down();
    Eventually.until("the loss is seen", () -> isStopped("async", "get", "key"));

    assertThat(isStopped("async", "incr", "count")).isTrue();
    relay.up();

    Eventually.passes(() -> assertThat(call("async", "get", "count").text()).isEqualTo("null"));
  }

  @Test
  void aCancelGivesItsPermitBack() {
    use(Rules.PATIENT_PERMIT);
    connect(List.of("async"));
    stored.mset("first", "1", "second", "2");
    relay.silence();
    for (int i = 0; i < 3; i++) {
      assertThat(call("async", "cancelledGet", "first").text()).isEqualTo("true");
    }
    relay.resume();

    assertThat(call("async", "get", "second").text()).isEqualTo("2");
  }

  @Test
  void aMultiThatTimesOutLeavesTheConnectionOutOfItsTransaction() {
    use(Rules.TIMEOUT);
    connect(List.of(way));
    stored.set("key", "value");
    relay.silence();
    assertThat(isStopped(way, "multi")).isTrue();
    relay.resume();

    assertThat(reply(way, "get", "key")).isEqualTo("value");
  }

  @Test
  void anApplicationThatStartsDuringAnOutageGetsMissesAndThenItsEntries() {
    use(Rules.MISSES);
    stored.set("product:1", "lamp");
    relay.down();
    application.open(way, relay.port(), Redis.PASSWORD);

    assertThat(call(way, "get", "product:1").text()).isEqualTo("null");
    relay.up();
    Eventually.passes(() -> assertThat(call(way, "get", "product:1").text()).isEqualTo("lamp"));
  }

  @Test
  void aWrongPasswordShowsOnAConnectionThatWasPutOff() {
    use(Rules.MISSES);
    relay.down();
    application.open(way, relay.port(), "wrong");
    assertThat(call(way, "get", "product:1").text()).isEqualTo("null");
    relay.up();

    Eventually.until("a read fails", () -> !call(way, "get", "product:1").returned());
    Outcome read = call(way, "get", "product:1");
    assertThat(read.thrown().types()).contains(rejectionClass());
    assertThat(read.thrown().message()).contains("WRONGPASS");
  }

  @Test
  void aWriteIsNotRetriedWhenOnlyLettucesOwnSecondSendingWasRefused() {
    use(Rules.PATIENT_RETRY);
    connect(List.of(way));
    stored.clientPause(Eventually.PATIENCE.toMillis(), ClientPauseMode.WRITE);
    // Lettuce fails the oldest command when its connection is reset, and sends the others again.
    application.app.start(Clients.class, "call", way, command("incr", "oldest"));
    Eventually.until("one arrives", () -> stored.info("clients").contains("blocked_clients:1"));
    Running write = application.app.start(Clients.class, "call", way, command("incr", "count"));
    Eventually.passes(
        () -> assertThat(stored.clientList()).containsPattern("flags=b .* qbuf=[1-9]"));
    relay.silence();
    stored.sendCommand(Protocol.Command.CLIENT, "UNPAUSE");
    Eventually.until("it has run", () -> stored.exists("count"));

    relay.down();
    relay.resume();
    whileRefusing(
        () -> {
          relay.up();
          awaitRefusal();
        });

    Outcome told = write.await();
    assertThat(stored.get("count")).isEqualTo("1");
    assertThat(told.thrown().message()).startsWith("MASTERDOWN");
  }

  @Test
  void aFillAfterTheServersOwnMissAmongManyValuesFailsNoCallerButAnUpdateDoes() {
    use(Rules.MISSES_AND_FILLS);
    connect(ways);
    for (String each : ways) {
      String key = "product:" + each;
      stored.set(key + ":hit", "old");
      stored.hset(key + ":hash", "hit", "old");
      // The server answers reads, and holds writes past the timeout.
      stored.clientPause(Eventually.PATIENCE.toMillis(), ClientPauseMode.WRITE);
      try {
        List<String> outcomes =
            application.inTurn(
                each,
                command("mget", many(key + ":hit", key + ":missed")),
                command("hmget", key + ":hash", many("hit", "missed")),
                command("hgetall", key + ":hash"),
                command("hgetall", key + ":no hash"),
                command("set", key + ":missed", "fill"),
                command("hset", key + ":hash", "missed", "fill"),
                command("hset", key + ":no hash", "name", "fill"),
                command("set", key + ":hit", "update"),
                command("hset", key + ":hash", "hit", "update"));
        assertThat(outcomes.subList(0, 2)).as(each).containsOnly("[old, null]");
        assertThat(outcomes.subList(4, 7)).as(each).containsExactly("OK", "true", "true");
        assertThat(outcomes.subList(7, 9)).as(each).allMatch(text -> text.contains(STOPPED));
      } finally {
        stored.sendCommand(Protocol.Command.CLIENT, "UNPAUSE");
      }
      reply(each, "ping");
    }
  }

  @Test
  void aReactiveFillThatBeginsBeforeItsReadHasEndedFailsNoCaller() {
    use(Rules.MISSES_AND_FILLS);
    connect(List.of("reactive"));
    stored.set("product:last", "old");
    stored.clientPause(Eventually.PATIENCE.toMillis(), ClientPauseMode.WRITE);
    try {
      assertThat(call("reactive", "fillAtOnce", many("product:first", "product:last")).text())
          .isEqualTo("[OK]");
    } finally {
      stored.sendCommand(Protocol.Command.CLIENT, "UNPAUSE");
    }
  }

  private boolean isStopped(String through, Object... command) {
    return call(through, command).thrown().message().contains(STOPPED);
  }
}
