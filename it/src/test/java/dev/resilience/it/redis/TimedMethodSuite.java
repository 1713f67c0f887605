package dev.resilience.it.redis;

import static dev.resilience.it.redis.RedisApp.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Redis;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Running;
import java.util.List;
import legacy.redis.Clients;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import redis.clients.jedis.Jedis;

/** An application with no {@code redis} rule, whose commands may run in a method with a timeout. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TimedMethodSuite {
  static final int TIMEOUT_MILLIS = 300;

  @AutoClose final Redis redis;
  @AutoClose final RedisApp application;

  /** The test's own connection, to the application's database. */
  @AutoClose final Jedis stored;

  Relay relay;

  TimedMethodSuite(String library) throws Exception {
    redis = new Redis();
    stored = redis.connect();
    stored.select(Clients.DATABASE);
    String rules = "rules: [{name: code, method: legacy.redis.Clients.callInTurn, timeout: %dms}]";
    application = new RedisApp(rules.formatted(TIMEOUT_MILLIS), library);
  }

  @BeforeEach
  void beginTest() {
    stored.flushAll();
    relay = Relay.to(redis.port());
  }

  @AfterEach
  void endTest() {
    relay.down();
    application.app.call(Clients.class, "closeAll");
    relay.close();
  }

  void connect(String way) {
    application.open(way, relay.port(), Redis.PASSWORD);
    assertStores(way);
  }

  Running startInMethod(String way, List<Object> command) {
    return application.app.start(Clients.class, "callInTurn", way, command(command));
  }

  /** Makes the call in the method while the server is silent. */
  void timeOut(String way, List<Object> command) {
    relay.silence();
    assertStopped(startInMethod(way, command).await());
    relay.resume();
  }

  static void assertStopped(Outcome outcome) {
    assertThat(outcome.thrown().message()).contains(RedisSuite.STOPPED);
  }

  /** Asserts that a write outside the method is answered, and lands in the right database. */
  void assertStores(String way) {
    stored.del("proof");
    assertThat(application.call(way, command("set", "proof", "stored")).text()).isEqualTo("OK");
    assertThat(stored.get("proof")).isEqualTo("stored");
  }
}
