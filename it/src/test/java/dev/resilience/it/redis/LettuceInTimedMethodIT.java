package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static dev.resilience.it.redis.RedisApp.many;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Running;
import java.util.List;
import java.util.Map;
import legacy.redis.Clients;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.StreamEntryID;

class LettuceInTimedMethodIT extends TimedMethodSuite {
  LettuceInTimedMethodIT() throws Exception {
    super(Versions.NEWEST_LETTUCE);
  }

  @Test
  void aMultiThatWasStoppedDoesNotSwallowLaterWrites() {
    connect("sync");
    timeOut("sync", command("multi"));
    assertStores("sync");
  }

  @Test
  void aBlockingPopIsNotStoppedSinceItsElementWouldReachNobody() throws InterruptedException {
    connect("sync");
    assertOutwaitsTheTimeout(
        command("blpop", 0L, many("jobs")), () -> stored.rpush("jobs", "first"));
  }

  @Test
  void aGroupsBlockingReadIsNotStoppedEither() throws InterruptedException {
    assumeFalse(Versions.NEWEST_LETTUCE.contains(":5.0."), "it knows no streams");
    connect("sync");
    stored.xgroupCreate("jobs", "workers", new StreamEntryID(), true);
    assertOutwaitsTheTimeout(
        command("awaitEntry", "jobs", "workers"),
        () -> stored.xadd("jobs", StreamEntryID.NEW_ENTRY, Map.of("job", "first")));
  }

  @Test
  void aMethodThatHasUsedUpItsCallersWatchIsNotRetried() {
    String rules =
        "rules: [{name: code, method: legacy.redis.Clients.callInTurn, timeout: 300ms,"
            + " retry: {maxAttempts: 2, waitDuration: 1ms, idempotent: true}}]";
    try (RedisApp retrying = new RedisApp(rules, Versions.NEWEST_LETTUCE)) {
      retrying.open("sync", relay.port(), Redis.PASSWORD);
      retrying.call("sync", command("watch", many("key"))).value();
      stored.set("key", "theirs");
      stored.configResetStat();
      relay.silence();
      List<Object> write = command("setInTransaction", "key", "mine");
      assertStopped(retrying.app.call(Clients.class, "callInTurn", "sync", command(write)));
      relay.resume();

      assertThat(retrying.call("sync", command("get", "key")).text()).isEqualTo("theirs");
      assertThat(stored.info("commandstats")).contains("cmdstat_multi:calls=1,");
    }
  }

  @Test
  void aConnectionThatComesAfterItsCallerHasLeftIsClosed() {
    assumeFalse(Versions.NEWEST_LETTUCE.contains(":5.0."), "it cannot close without waiting");
    connect("async");
    application.open("sync", relay.port(), Redis.PASSWORD);
    relay.silence();
    assertStopped(startInMethod("sync", command("get", "key")).await());
    Eventually.until("it has connected", () -> relay.acceptedConnections() == 2);
    relay.resume();

    Eventually.until("only the first connection is open", () -> relay.openConnections() == 1);
  }

  private void assertOutwaitsTheTimeout(List<Object> wait, Runnable addFirst)
      throws InterruptedException {
    Running waiting = startInMethod("sync", wait);
    Eventually.until("it waits", () -> stored.info("clients").contains("blocked_clients:1"));
    Thread.sleep(2 * TIMEOUT_MILLIS); // The wait outlasts the timeout.
    addFirst.run();

    assertThat(waiting.await().texts()).singleElement().asString().contains("first");
  }
}
