package dev.resilience.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * A scripted HTTP/1.1 server that records what it receives. A path with no script answers 200 "ok".
 */
public final class Server extends Listener {
  private static final class Route {
    final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    final AtomicInteger inFlight = new AtomicInteger();
    final AtomicInteger peak = new AtomicInteger();
    volatile Function<Request, Reply> script = request -> Reply.ok("ok");

    void enter(Request request) {
      peak.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
      requests.add(request);
    }
  }

  private final Map<String, Route> routes = new ConcurrentHashMap<>();
  private final Route all = new Route();
  private final boolean https;
  private final int bytesPerSecond;

  private Server(boolean https, int bytesPerSecond) {
    this.https = https;
    this.bytesPerSecond = bytesPerSecond;
    up();
  }

  public static Server start() {
    return new Server(false, 0);
  }

  /** Starts a server that reads each request steadily, at no more than this rate. */
  public static Server startReading(int bytesPerSecond) {
    return new Server(false, bytesPerSecond);
  }

  /** The application needs {@link Launch#trustingTestKey}. */
  public static Server startHttps() {
    return new Server(true, 0);
  }

  public String url(String path) {
    return (https ? "https://" : "http://") + address() + path;
  }

  /** From now on, gives these replies in turn, and the last one for ever. */
  public void on(String path, Reply... replies) {
    AtomicInteger next = new AtomicInteger();
    on(path, request -> replies[Math.min(next.getAndIncrement(), replies.length - 1)]);
  }

  public void on(String path, Function<Request, Reply> script) {
    route(path).script = script;
  }

  public List<Request> requests() {
    return List.copyOf(all.requests);
  }

  public List<Request> requests(String path) {
    return List.copyOf(route(path).requests);
  }

  /** Waits until the path has had at least this many requests. */
  public List<Request> awaitRequests(String path, int count) {
    Eventually.passes(() -> assertThat(requests(path)).hasSizeGreaterThanOrEqualTo(count));
    return requests(path);
  }

  /** Requests that are not answered yet, and whose client is still there. */
  public int inFlight(String path) {
    return route(path).inFlight.get();
  }

  public int peakConcurrency(String path) {
    return route(path).peak.get();
  }

  public int peakConcurrency() {
    return all.peak.get();
  }

  @Override
  void serve(Socket connection) throws IOException {
    Peer peer = new Peer(connection, https, bytesPerSecond);
    while (answer(peer.nextRequest(), peer)) {}
  }

  /** Returns whether the connection stays open. */
  private boolean answer(Request request, Peer peer) throws IOException {
    Route route = route(request.path());
    // Read before the request is recorded: a test that has seen it may set the next script.
    Function<Request, Reply> script = route.script;
    all.enter(request);
    route.enter(request);
    Reply reply;
    byte[] rest;
    try {
      reply = script.apply(request);
      rest = reply.begin(request, peer);
    } finally {
      // Before the last bytes go out, or the client's next request could be counted beside this
      // one.
      route.inFlight.decrementAndGet();
      all.inFlight.decrementAndGet();
    }
    peer.out().write(rest);
    return !reply.closesConnection() && !"close".equalsIgnoreCase(request.header("Connection"));
  }

  private Route route(String path) {
    return routes.computeIfAbsent(path, unused -> new Route());
  }
}
