package dev.resilience.it.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import legacy.consumers.Consumers;
import legacy.http.JdkHttp;

/** A new queue and its consumers. Their dependency is new too, and so has a guard of its own. */
final class TestQueue implements AutoCloseable {
  static final List<String> MESSAGES = IntStream.range(0, 12).mapToObj(n -> "m" + n).toList();

  final String name;
  final Dependency dependency = new Dependency();
  private final App app;

  TestQueue(App app) {
    this(app, "q");
  }

  TestQueue(App app, String startOfName) {
    this.app = app;
    this.name = startOfName + UUID.randomUUID();
  }

  void send(List<String> messages) {
    app.call(Consumers.class, "send", name, new ArrayList<>(messages)).value();
  }

  void start(String style, String rule, String manner) {
    app.call(Consumers.class, "start", name, style, dependency.urlUnder(rule), manner).value();
  }

  /** Opens the rule's circuit by calls from elsewhere, so that no consumer has seen it fail. */
  void openCircuit(String rule) {
    dependency.down = true;
    app.repeat(2, JdkHttp.class, "get", dependency.urlUnder(rule));
    dependency.down = false;
    dependency.failed.clear();
  }

  /** Starts a consumer with a backlog while the dependency is down, and returns once it waits. */
  void beginOutage(String style, String rule, String manner) {
    dependency.down = true;
    send(MESSAGES);
    start(style, rule, manner);
    awaitLog("waits for the circuit");
  }

  /** Waits for a line about this queue's dependency. */
  String awaitLog(String text) {
    return app.awaitLog("(" + dependency.server.address() + ")", text);
  }

  List<String> logLines(String text) {
    return app.logLines("(" + dependency.server.address() + ")", text);
  }

  void awaitServed(List<String> messages) {
    Eventually.passes(() -> assertThat(dependency.served).containsExactlyElementsOf(messages));
  }

  List<String> unserved() {
    return MESSAGES.stream().filter(message -> !dependency.served.contains(message)).toList();
  }

  List<String> failures() {
    return app.call(Consumers.class, "failures", name).texts();
  }

  List<String> notes() {
    return app.call(Consumers.class, "notes", name).texts();
  }

  void interrupt() {
    app.call(Consumers.class, "interrupt", name).value();
  }

  void stop() {
    app.call(Consumers.class, "stop", name).value();
  }

  @Override
  public void close() {
    try (dependency) {
      stop();
    }
  }
}
