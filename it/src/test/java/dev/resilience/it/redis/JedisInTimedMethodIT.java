package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static dev.resilience.it.redis.RedisApp.many;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Running;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JedisInTimedMethodIT extends TimedMethodSuite {
  JedisInTimedMethodIT() throws Exception {
    super(Versions.NEWEST_JEDIS);
  }

  @Test
  void aKeptConnectionKeepsItsLoginAndDatabase() {
    connect("single");
    for (List<Object> hanging :
        List.of(
            command("get", "key"), command("blpop", 0, many("list")), command("listen", "news"))) {
      timeOut("single", hanging);
      assertStores("single");
    }
  }

  @Test
  void aPoolDoesNotLendAConnectionWhoseListenerWasStopped() {
    connect("pool");
    Eventually.until(
        "a listener is stopped in its work",
        () -> {
          Running listener = startInMethod("pool", command("listen", "news"));
          boolean wasHeard = false;
          while (!wasHeard && !listener.isDone()) {
            wasHeard = stored.publish("news", "hang") > 0;
          }
          assertStopped(listener.await());
          return wasHeard;
        });

    assertStores("pool");
  }

  @ParameterizedTest
  @ValueSource(strings = {"single", "pool"})
  void endingASubscriptionThatWasStoppedLeavesNoReplyForTheNextCommand(String way) {
    connect(way);
    assertStopped(startInMethod(way, command("listen", "news")).await());

    application.call(way, command("endListening")).value();

    assertStores(way);
  }

  @Test
  void aMethodThatHasRunOutOfTimeStillReleasesItsLock() {
    connect("single");
    stored.set("lock", "mine");

    startInMethod("single", command("deleteLate", "lock", TIMEOUT_MILLIS + 100)).await();

    assertThat(stored.exists("lock")).isFalse();
  }

  @Test
  void aKeptConnectionThatCouldNotBeRestoredIsNotStopped() throws InterruptedException {
    assumeFalse(Versions.NEWEST_JEDIS.contains(":2."), "Jedis 2 knows no users");
    stored.aclSetUser("other", "on", ">secret", "~*", "+@all");
    connect("single");
    application.call("single", command("auth", "other", "secret")).value();
    relay.silence();
    Running read = startInMethod("single", command("get", "proof"));
    Thread.sleep(2 * TIMEOUT_MILLIS); // The silence is the fault, and outlasts the timeout.
    relay.resume();

    assertThat(read.await().texts()).containsExactly("stored");
    assertStores("single");
    application.app.awaitLog("a Jedis connection to", "is not guarded");
  }
}
