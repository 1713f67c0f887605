package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static dev.resilience.it.redis.RedisApp.many;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Redis;
import java.util.List;
import java.util.stream.IntStream;
import legacy.redis.Clients;
import org.junit.jupiter.api.Test;

class LettuceIT extends RedisSuite {
  LettuceIT() {
    super(Versions.NEWEST_LETTUCE, "sync", "async", "reactive");
  }

  @Override
  String rejectionClass() {
    return "io.lettuce.core.RedisConnectionException";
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

  private boolean isStopped(String through, Object... command) {
    return call(through, command).thrown().message().contains(STOPPED);
  }
}
