package dev.resilience.it.hunt.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.resilience.it.hunt.generate.Scenario;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import legacy.hunt.model.Answers;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Report;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Step;

/**
 * One run's HTTP service: a few hosts in front of one store. The second host is the first one's
 * alternate, and each also acts as the proxy of the user with its index.
 */
public final class HttpDependency implements Dependency {
  private static final int MOST_USERS = 3;
  private static final Executor LATER =
      CompletableFuture.delayedExecutor(Fault.DELAY_MILLIS, TimeUnit.MILLISECONDS, Runnable::run);

  private final String ownPath;
  private final Faults faults;
  private final List<Port> hosts = new ArrayList<>();
  private final Queue<Origin> requests = new ConcurrentLinkedQueue<>();
  private final Queue<Origin> effects = new ConcurrentLinkedQueue<>();

  /** Guarded by this. */
  private final Set<String> idempotencyKeys = new HashSet<>();

  public HttpDependency(Scenario scenario, int run, Faults faults) {
    this.faults = faults;
    ownPath = "/run" + run + "/";
    boolean byProxy = scenario.setup().http == Setup.HttpLibrary.URL_CONNECTION_BY_PROXY;
    for (int i = 0; i < (byProxy ? MOST_USERS : 2); i++) {
      int index = i;
      hosts.add(new Port(host -> connection -> serve(host, index, connection)));
    }
  }

  private void serve(Port host, int index, Socket connection)
      throws IOException, InterruptedException {
    InputStream in = new BufferedInputStream(connection.getInputStream());
    while (!connection.isClosed()) {
      HttpHead head = HttpHead.read(in);
      Optional<Origin> origin = Origin.in(head.headers().getOrDefault("x-request-id", ""));
      if (origin.isPresent() && head.target().contains(ownPath)) {
        requests.add(origin.get());
        answer(host, connection, faults.next(origin.get()), () -> act(head, index, origin.get()));
      } else {
        send(connection, head.target().endsWith("/health") ? 200 : 404, "");
      }
    }
  }

  /** Does what the request asks for, and returns the answer's body. */
  private synchronized String act(HttpHead head, int hostIndex, Origin origin) {
    Step step = faults.stepOf(origin);
    if (step.kind == Kind.GET) {
      // The agent leaves the user's header out of a request to an alternate, but not its origin.
      String user =
          head.target().startsWith("http") ? "" + hostIndex : head.headers().get("x-user");
      return user == null ? Answers.UNAVAILABLE : Answers.item(step.number, Integer.parseInt(user));
    }
    String key = head.headers().get("idempotency-key");
    if (key == null || idempotencyKeys.add(key)) {
      effects.add(origin);
    }
    return Answers.DONE;
  }

  private static void answer(Port host, Socket connection, Fault fault, Supplier<String> act)
      throws IOException, InterruptedException {
    switch (fault) {
      case REFUSAL -> host.refuseForAMoment();
      case RESET -> Port.reset(connection);
      case LOST_ANSWER -> {
        var unused = act.get();
        Port.reset(connection);
      }
      case SILENCE -> {
        Thread.sleep(Fault.SILENCE_MILLIS);
        send(connection, 503, "silent");
      }
      case SLOW_ANSWER -> {
        String body = act.get();
        Thread.sleep(Fault.DELAY_MILLIS);
        send(connection, 200, body);
      }
      case LATE_ARRIVAL -> {
        Thread.sleep(Fault.DELAY_MILLIS);
        send(connection, 200, act.get());
      }
      case STATUS_429 -> send(connection, 429, "too many");
      case STATUS_500 -> send(connection, 500, "failed");
      case STATUS_503 -> send(connection, 503, "down");
      case STATUS_504 -> {
        var unused = CompletableFuture.supplyAsync(act, LATER);
        send(connection, 504, "no answer from upstream");
      }
      case CUT_BODY, STALLED_BODY -> sendInTwoParts(connection, act.get(), fault == Fault.CUT_BODY);
      default -> send(connection, 200, act.get());
    }
  }

  private static void send(Socket connection, int status, String body) throws IOException {
    write(connection, head(status, "Content-Length: " + body.length()) + body);
  }

  /** The body is chunked, so that every client can tell when it has been cut. */
  private static void sendInTwoParts(Socket connection, String body, boolean cut)
      throws IOException, InterruptedException {
    write(connection, head(200, "Transfer-Encoding: chunked") + chunk(body.substring(0, 2)));
    if (cut) {
      connection.close();
    } else {
      Thread.sleep(Fault.DELAY_MILLIS);
      write(connection, chunk(body.substring(2)) + chunk(""));
    }
  }

  private static String head(int status, String framing) {
    return "HTTP/1.1 " + status + " Status\r\nContent-Type: text/plain\r\n" + framing + "\r\n\r\n";
  }

  private static String chunk(String text) {
    return Integer.toHexString(text.length()) + "\r\n" + text + "\r\n";
  }

  private static void write(Socket connection, String text) throws IOException {
    connection.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  @Override
  public List<String> addresses() {
    return hosts.stream().map(Port::address).toList();
  }

  @Override
  public Map<String, String> placeholders() {
    return Map.of("<host0>", hosts.get(0).address(), "<host1>", hosts.get(1).address());
  }

  @Override
  public Records records(Report report) {
    return new Records(List.copyOf(effects), true, List.copyOf(requests), false);
  }

  @Override
  public void close() throws IOException {
    for (Port host : hosts) {
      host.close();
    }
  }
}
