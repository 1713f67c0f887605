package dev.resilience.it.bench;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Plain calls. Whatever guards them comes from {@code -javaagent}. */
public class AgentCalls {
  @State(Scope.Benchmark)
  public static class Healthy {
    final Prices prices = new Prices();
    String product = "tea";
  }

  @State(Scope.Benchmark)
  public static class Open extends Healthy {
    @Setup
    public void open() {
      prices.openBreaker(() -> prices.quote(product), "CallRejectedException");
    }
  }

  /**
   * The agent samples the latency of a method once 1,000 calls in a row have each taken under 20
   * µs. A slower call between the batches, outside the measurement, has it time every one, as it
   * does for any remote call.
   */
  @State(Scope.Benchmark)
  public static class Timed extends Healthy {
    static final int BATCH = 800;

    @Setup(Level.Invocation)
    public void breakTheStreak() {
      prices.quoteSlowly(25_000);
    }
  }

  /** The rules answer each request with an injected status, so none leaves the process. */
  @State(Scope.Thread)
  public static class Requests {
    @Param("1")
    int targets;

    @Param("0")
    int port;

    final HttpClient client = HttpClient.newHttpClient();
    HttpRequest[] requests;
    int next;

    @Setup
    public void build() {
      requests =
          IntStream.range(0, targets)
              .mapToObj(
                  i ->
                      URI.create(
                          "http://127.0." + i / 250 + "." + (1 + i % 250) + ":" + port + "/last/7"))
              .map(uri -> HttpRequest.newBuilder(uri).build())
              .toArray(HttpRequest[]::new);
    }
  }

  @Benchmark
  public String healthy(Healthy state) {
    return state.prices.quote(state.product);
  }

  @Benchmark
  @OperationsPerInvocation(Timed.BATCH)
  public void timed(Timed state, Blackhole answers) {
    for (int i = 0; i < Timed.BATCH; i++) {
      answers.consume(state.prices.quote(state.product));
    }
  }

  @Benchmark
  public Object rejected(Open state) {
    try {
      return state.prices.quote(state.product);
    } catch (RuntimeException rejection) {
      return rejection;
    }
  }

  @Benchmark
  public Object request(Requests state) throws IOException, InterruptedException {
    state.next = (state.next + 1) % state.targets;
    return state.client.send(state.requests[state.next], HttpResponse.BodyHandlers.discarding());
  }
}
