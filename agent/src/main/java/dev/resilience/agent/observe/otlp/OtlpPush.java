package dev.resilience.agent.observe.otlp;

import dev.resilience.agent.observe.metrics.Meters;
import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.agent.runtime.Threads;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.rules.Authority;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.OtlpSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Pushes at each step and once more at the end. Counts are totals, so a lost push loses nothing.
 */
public final class OtlpPush {
  /** A slow receiver may hold up the JVM's exit for this long. */
  private static final long LAST_PUSH_MILLIS = 2000;

  private final Environment environment;
  private final Supplier<Meters> meters;
  private final Thread thread = Threads.lasting("otlp", this::run);

  /** UUID.randomUUID would start the security providers before the application can. */
  private final String instance =
      new UUID(ThreadLocalRandom.current().nextLong(), ThreadLocalRandom.current().nextLong())
          .toString();

  private volatile OtlpSettings settings;
  private volatile boolean closed;

  /** Only the pushing thread uses this. It says why the last push failed. */
  private @Nullable String trouble;

  public OtlpPush(Environment environment, Supplier<Meters> meters, OtlpSettings settings) {
    this.environment = environment;
    this.meters = meters;
    this.settings = settings;
  }

  public void start() {
    Threads.start(thread);
  }

  public void configure(OtlpSettings next) {
    settings = next;
    LockSupport.unpark(thread);
  }

  public void close() {
    closed = true;
    LockSupport.unpark(thread);
    try {
      thread.join(LAST_PUSH_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    CallStack.beginOwnCalls(); // No rule ever covers this thread.
    long pushedAt = environment.now();
    for (boolean last = false; !last; ) {
      Thread.interrupted(); // Some applications interrupt every thread.
      last = closed;
      long wait = pushedAt + Environment.nanos(settings.step) - environment.now();
      if (wait > 0 && !last) {
        LockSupport.parkNanos(wait);
      } else {
        pushedAt = environment.now();
        environment.contained(() -> push(settings)).run();
      }
    }
  }

  private void push(OtlpSettings current) {
    Map<String, String> resource = new LinkedHashMap<>();
    String service = System.getenv("OTEL_SERVICE_NAME");
    resource.put(
        "service.name", service == null || service.isEmpty() ? "unknown_service:java" : service);
    resource.put("service.instance.id", instance);
    resource.putAll(current.resourceAttributes);
    Export export = new Export(System.currentTimeMillis());
    meters.get().read(export);
    String problem;
    try {
      int status = post(current, export.encode(resource));
      problem = status / 100 == 2 ? null : "HTTP " + status;
    } catch (IOException e) {
      problem = e.getClass().getSimpleName();
    }
    if (!Objects.equals(problem, trouble)) {
      Authority receiver = Authority.of(current.url);
      String failure = "cannot push metrics to " + receiver + ": " + problem;
      environment.events.emit(
          problem == null
              ? Event.of(Level.INFO, "otlp", "metrics reach " + receiver + " again")
              : Event.of(Level.WARN, "otlp", failure + "; trying again at each step"));
    }
    trouble = problem;
  }

  private int post(OtlpSettings current, byte[] protobuf) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (OutputStream zip = new GZIPOutputStream(body)) {
      zip.write(protobuf);
    }
    Map<String, String> headers = new LinkedHashMap<>(current.headers);
    headers.put("Content-Type", "application/x-protobuf");
    headers.put("Content-Encoding", "gzip");
    URI url =
        current.url.getRawPath().length() <= 1 ? current.url.resolve("/v1/metrics") : current.url;
    return Exchange.request(
            environment,
            Exchange.Via.AGENT,
            TimeUnit.SECONDS.toNanos(10),
            "POST",
            url,
            headers,
            body.toByteArray(),
            0)
        .status();
  }
}
