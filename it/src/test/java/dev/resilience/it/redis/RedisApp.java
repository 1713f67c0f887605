package dev.resilience.it.redis;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Launch;
import dev.resilience.it.harness.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import legacy.redis.Clients;

/** An application with Redis clients. */
final class RedisApp implements AutoCloseable {
  final App app;

  RedisApp(String rules, String... libraries) {
    app = quiet(App.withRules(rules)).libraries(libraries).start();
  }

  /** Lettuce reports each failed reconnect, with or without the agent. */
  static Launch quiet(Launch launch) {
    return launch.libraries("org.slf4j:slf4j-nop:1.7.36").tolerating("Cannot reconnect");
  }

  void open(String way, int port, String password) {
    app.call(Clients.class, "open", way, port, password).value();
  }

  Outcome call(String way, List<Object> command) {
    return app.call(Clients.class, "call", way, command);
  }

  /** Makes the calls on one thread, and returns each reply or the message of its exception. */
  List<String> inTurn(String way, List<?>... commands) {
    return app.call(Clients.class, "callInTurn", way, new ArrayList<>(List.of(commands))).texts();
  }

  static List<Object> command(Object... words) {
    return new ArrayList<>(Stream.of(words).toList());
  }

  /** Stands for the variable arguments of a method. */
  static Object many(String... values) {
    return values;
  }

  @Override
  public void close() {
    app.close();
  }
}
