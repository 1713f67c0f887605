package dev.resilience.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Running;
import dev.resilience.it.harness.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import legacy.overload.Workers;
import legacy.queue.Writers;

/** Keeps applications writing to a target that can be made to fail, and checks what arrived. */
public final class QueueLoad {
  /** One write as its caller saw it. The status is 0 for an exception. */
  public record Write(String body, int status, long began, long ended) {
    static Write parse(String report) {
      String[] parts = report.split(" ", -1);
      return new Write(
          parts[0], Integer.parseInt(parts[1]), Long.parseLong(parts[2]), Long.parseLong(parts[3]));
    }
  }

  /** When the target was at work on a write that it stored. */
  private record Work(long began, long ended) {}

  private final Map<String, Work> stored = new ConcurrentHashMap<>();
  private final AtomicInteger storedAgain = new AtomicInteger();
  private final AtomicInteger directInARow = new AtomicInteger();
  private final AtomicInteger failures = new AtomicInteger();
  private final List<App> apps;
  private final List<Running> writers;
  private volatile boolean failing;

  /** Starts writing at this rate from each application; 0 means one writer that never pauses. */
  public QueueLoad(
      Server server, String path, Supplier<Duration> latency, int perSecond, App... apps) {
    server.on(path, request -> answer(request, latency.get()));
    this.apps = List.of(apps);
    this.writers =
        IntStream.range(0, apps.length)
            .mapToObj(
                i ->
                    apps[i].start(
                        Writers.class, "write", server.url(path), "app" + i + "-", perSecond))
            .toList();
  }

  private Reply answer(Request request, Duration latency) {
    boolean fails = failing;
    failures.addAndGet(fails ? 1 : 0);
    // The application's client names itself, and the queue's does not.
    boolean direct = request.header("User-Agent") != null;
    directInARow.updateAndGet(before -> direct && !fails ? before + 1 : 0);
    Workers.sleep(latency.toMillis());
    if (fails) {
      return Reply.status(503);
    }
    if (stored.put(request.body(), new Work(request.nanoTime(), System.nanoTime())) != null) {
      storedAgain.incrementAndGet();
    }
    return Reply.ok("");
  }

  /** Has the target answer 503 for this long. */
  public void outage(Duration length) {
    int before = failures.get();
    failing = true;
    Workers.sleep(length.toMillis());
    Eventually.until("a write meets the outage", () -> failures.get() > before);
    failing = false;
  }

  /** How many writes have come directly since the last that failed or came from the queue. */
  public int directInARow() {
    return directInARow.get();
  }

  /** Returns all writes, in the order in which their calls began. */
  public List<Write> stop() {
    apps.forEach(app -> app.call(Writers.class, "stop"));
    return writers.stream()
        .flatMap(writer -> writer.await().texts().stream())
        .map(Write::parse)
        .sorted(Comparator.comparingLong(Write::began))
        .toList();
  }

  /**
   * Asserts that each acknowledged write was stored once, and reached the target only after the
   * target had finished every write that was acknowledged before its call began.
   */
  public void assertStoredOnceAndInOrder(List<Write> writes) {
    List<Write> acknowledged = writes.stream().filter(write -> write.status() / 100 == 2).toList();
    Eventually.passes(
        () -> assertThat(acknowledged).allMatch(write -> stored.containsKey(write.body())));
    assertThat(storedAgain).hasValue(0);
    List<String> overtaken = new ArrayList<>();
    for (Write first : acknowledged) {
      long finished = workOn(first).ended();
      for (Write second : acknowledged) {
        if (first.ended() < second.began() && workOn(second).began() < finished) {
          overtaken.add(first + " by " + second);
        }
      }
    }
    assertThat(overtaken).isEmpty();
  }

  private Work workOn(Write write) {
    return Objects.requireNonNull(stored.get(write.body()));
  }
}
