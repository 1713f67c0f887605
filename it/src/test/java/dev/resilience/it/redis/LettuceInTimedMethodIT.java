package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static dev.resilience.it.redis.RedisApp.many;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Running;
import org.junit.jupiter.api.Test;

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
    Running pop = startInMethod("sync", command("blpop", 0L, many("jobs")));
    Eventually.until("the pop waits", () -> stored.info("clients").contains("blocked_clients:1"));
    Thread.sleep(2 * TIMEOUT_MILLIS); // The wait outlasts the timeout.
    stored.rpush("jobs", "first");

    assertThat(pop.await().texts()).singleElement().asString().contains("first");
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
}
