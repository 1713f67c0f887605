package dev.resilience.agent.clients.http.queue;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Event;
import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.outbound.Reply;
import dev.resilience.agent.policy.retry.RetryAfter;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tries to hand the requests of one lane to their target, and settles each by what came of it. */
final class Handover {
  private static final long CONNECT_NANOS = 10_000_000_000L;
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final long FIRST_WAIT_NANOS = 250_000_000;
  private static final long LONGEST_WAIT_NANOS = 10_000_000_000L;
  private static final long LONGEST_RETRY_AFTER_NANOS = 300_000_000_000L;

  /** A request that keeps making its server fail must not hold up the line until it expires. */
  private static final int MAX_SERVER_ERRORS = 10;

  private final Environment environment;
  private final Store store;
  private long waitNanos;
  private long retryAfterNanos;
  private int serverErrors;
  private long erringNumber;

  /** After one request has been lost to a sick target, the next is not risked on it. */
  private boolean probeFirst;

  Handover(Environment environment, Store store) {
    this.environment = environment;
    this.store = store;
  }

  /** How long to leave the target alone; 0 if it is well. */
  long waitNanos() {
    return Math.max(waitNanos, Math.min(retryAfterNanos, LONGEST_RETRY_AFTER_NANOS));
  }

  /** Returns the request's entry if it is still in line. */
  @Nullable Entry attempt(Entry entry, StoredRequest request, QueueRule owner) throws IOException {
    Rule rule = owner.rule;
    retryAfterNanos = 0;
    if (entry.state == Entry.State.SENDING && !request.safeToRepeat) {
      return setAside(
          entry,
          rule,
          Entry.State.UNCERTAIN,
          "it was being sent when its delivery broke off, and is not safe to repeat");
    }
    if (System.currentTimeMillis() - entry.sinceMillis
        > TimeUnit.NANOSECONDS.toMillis(Environment.nanos(owner.settings.maxAge))) {
      return setAside(entry, rule, Entry.State.EXPIRED, "it is older than maxAge");
    }
    long timeout = Environment.nanos(rule.timeout != null ? rule.timeout : DEFAULT_TIMEOUT);
    if (probeFirst && !request.safeToRepeat && !answersProbe(request, timeout)) {
      backOff(rule, request, "it does not answer a probe");
      return entry;
    }
    Exchange exchange;
    try {
      exchange = connect(request);
    } catch (IOException neverLeft) {
      backOff(rule, request, neverLeft.getClass().getName());
      return entry;
    }
    try (Exchange open = exchange) {
      Entry sending =
          entry.state == Entry.State.SENDING ? entry : store.move(entry, Entry.State.SENDING);
      Reply reply;
      try {
        reply = send(open, request, timeout);
      } catch (IOException unknown) {
        return failed(sending, request, rule, unknown.getClass().getName());
      }
      String retryAfter = reply.header("Retry-After");
      return answered(
          sending,
          request,
          rule,
          reply.status(),
          retryAfter == null ? -1 : RetryAfter.nanos(retryAfter, System.currentTimeMillis()));
    }
  }

  private @Nullable Entry answered(
      Entry entry, StoredRequest request, Rule rule, int status, long retryAfter)
      throws IOException {
    String answer = "HTTP " + status;
    if (status < 300 || status == 303) {
      store.remove(entry);
      waitNanos = 0;
      probeFirst = false;
      return null;
    }
    retryAfterNanos = retryAfter;
    if (status == 408 || status == 429) { // These say that it was not acted on.
      backOff(rule, request, answer);
      return store.move(entry, Entry.State.WAITING);
    }
    serverErrors = erringNumber == entry.number ? serverErrors : 0;
    erringNumber = entry.number;
    if (isDown(status) || (isError(rule, status) && ++serverErrors < MAX_SERVER_ERRORS)) {
      return failed(entry, request, rule, answer);
    }
    waitNanos = 0;
    return setAside(entry, rule, Entry.State.REFUSED, "the target answered " + answer);
  }

  private static boolean isDown(int status) {
    return status >= 502 && status <= 504;
  }

  private static boolean isError(Rule rule, int status) {
    if (rule.failures.ignoreStatuses != null && rule.failures.ignoreStatuses.contains(status)) {
      return false;
    }
    return rule.failures.recordStatuses != null
        ? rule.failures.recordStatuses.contains(status)
        : status >= 500 && status != 501 && status != 505;
  }

  private @Nullable Entry failed(Entry entry, StoredRequest request, Rule rule, String cause)
      throws IOException {
    backOff(rule, request, cause);
    if (request.safeToRepeat) {
      return store.move(entry, Entry.State.WAITING);
    }
    probeFirst = true;
    return setAside(
        entry,
        rule,
        Entry.State.UNCERTAIN,
        "it may have arrived (" + cause + "), and is not safe to repeat");
  }

  private boolean answersProbe(StoredRequest request, long timeout) {
    try (Exchange exchange = connect(request)) {
      return !isDown(send(exchange, request.probe(), timeout).status());
    } catch (IOException down) {
      return false;
    }
  }

  private Exchange connect(StoredRequest request) throws IOException {
    return Exchange.connect(
        environment,
        request.scheme,
        request.host,
        request.port,
        Exchange.Via.APPLICATION,
        CONNECT_NANOS);
  }

  private static Reply send(Exchange exchange, StoredRequest request, long timeout)
      throws IOException {
    return exchange.send(
        request.method, request.resource, request.headers, request.body, 0, timeout);
  }

  private void backOff(Rule rule, StoredRequest request, String cause) {
    if (waitNanos == 0) {
      say(
          Level.WARN,
          rule,
          "cannot deliver to " + request.target() + " yet, and keeps trying: " + cause);
    }
    waitNanos = Math.min(LONGEST_WAIT_NANOS, Math.max(FIRST_WAIT_NANOS, 2 * waitNanos));
  }

  /** Returns null, as the request has left the line. */
  @Nullable Entry setAside(Entry entry, Rule rule, Entry.State state, String why)
      throws IOException {
    say(Level.ERROR, rule, "set aside " + store.move(entry, state).file + ": " + why);
    return null;
  }

  void say(Level level, Rule rule, String message) {
    environment.events.emit(Event.of(level, "queue", rule, "queue " + message));
  }
}
