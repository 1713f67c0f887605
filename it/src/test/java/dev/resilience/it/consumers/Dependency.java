package dev.resilience.it.consumers;

import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The service that consumers call. It always fails the message "poison", and all while it is down.
 */
final class Dependency implements AutoCloseable {
  final Server server = Server.start();

  /** The messages whose calls it has answered with success, in order. */
  final List<String> served = new CopyOnWriteArrayList<>();

  /** The messages whose calls it has failed, in order. */
  final List<String> failed = new CopyOnWriteArrayList<>();

  volatile boolean down;
  volatile Duration latency = Duration.ZERO;

  /** Each rule of the tests covers the path that has its name. */
  String urlUnder(String rule) {
    server.on("/" + rule, this::answer);
    return server.url("/" + rule);
  }

  private Reply answer(Request request) {
    String message = request.header("Message");
    boolean fails = down || "poison".equals(message);
    (fails ? failed : served).add(message);
    return Reply.status(fails ? 503 : 200).after(latency);
  }

  @Override
  public void close() {
    server.close();
  }
}
