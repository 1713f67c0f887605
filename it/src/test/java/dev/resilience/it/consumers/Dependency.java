package dev.resilience.it.consumers;

import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The service that consumers call. It answers 503 to the message "poison", and to all while it is
 * down. It answers 500 to the message "malformed".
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
    int status = down || "poison".equals(message) ? 503 : "malformed".equals(message) ? 500 : 200;
    (status == 200 ? served : failed).add(message);
    return Reply.status(status).after(latency);
  }

  @Override
  public void close() {
    server.close();
  }
}
