package dev.resilience.agent.source;

import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.outbound.Reply;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.runtime.Event;
import dev.resilience.rules.Authority;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.Secret;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rules from a web server, polled with ETags. The last good copy serves while it is down. */
public final class RulesUrl implements RulesSource {
  private static final long POLL_NANOS = 1_000_000_000;

  /** The time to connect, and again to answer. A cold JVM's first handshake can be that slow. */
  private static final long TIMEOUT_NANOS = 10_000_000_000L;

  /** A poll that has not ended after this long has lost its thread, as in a full heap. */
  private static final long LOST_NANOS = 6 * TIMEOUT_NANOS;

  /** Stands for a body that was too large to fetch. */
  private static final byte[] TOO_LARGE = "the body was not read".getBytes(StandardCharsets.UTF_8);

  private final Environment environment;
  private final String location;
  private final String name;
  private final SavedCopy saved;

  private byte[] good = {};

  /** The latest content from the server, or from the saved copy until the server answers. */
  private byte @Nullable [] latest;

  private @Nullable String etag;

  /** A CompletableFuture would size the common pool before the application can. */
  private @Nullable Future<Reply> poll;

  private long nextPollAt;
  private boolean down;
  private boolean untaken;

  RulesUrl(String location, Environment environment) {
    this.environment = environment;
    this.location = location;
    this.name = withoutSecrets(location);
    this.saved = new SavedCopy("rules-%s.yml", location);
  }

  /** This also takes a malformed URL, such as one whose password is not escaped. */
  private static String withoutSecrets(String url) {
    String beforeQuery = url.replaceFirst("(?s)[?#].*", "");
    if (url.indexOf('@', beforeQuery.length()) >= 0) {
      // Either a password comes before that sign, or the rest of a query after it.
      return url.substring(0, url.indexOf("://") + 3) + Secret.elide(url);
    }
    return beforeQuery.replaceFirst("(?s)://.*@", "://");
  }

  public static boolean isUrl(String location) {
    return location.regionMatches(true, 0, "http://", 0, 7)
        || location.regionMatches(true, 0, "https://", 0, 8);
  }

  @Override
  public RulesFile take(long heapBytes) throws InvalidRulesException {
    untaken = false;
    if (latest != null) {
      return accept(latest, heapBytes);
    }
    URI url = checkedUrl();
    try {
      return accept(contentOf(fetch(url, null)), heapBytes);
    } catch (Reply.TooLargeException e) {
      latest = TOO_LARGE;
      return fromSavedCopy(RulesReader.tooLarge(name, ReadingLimit.highest()), heapBytes);
    } catch (IOException e) {
      down = true;
      return fromSavedCopy(
          RulesReader.unreadable(name, "it cannot be fetched: " + describe(e)), heapBytes);
    } catch (InvalidRulesException invalid) {
      return fromSavedCopy(invalid, heapBytes);
    }
  }

  private URI checkedUrl() throws InvalidRulesException {
    URI url;
    try {
      url = new URI(location);
    } catch (URISyntaxException quotesTheUrl) {
      throw RulesReader.unreadable(name, "this is not a valid URL");
    }
    Authority server = Authority.of(url);
    if (!server.isValid()) {
      throw RulesReader.unreadable(name, "this is not a valid URL");
    }
    String host = server.host;
    boolean loopback =
        host.equalsIgnoreCase("localhost")
            || host.equals("[::1]")
            || host.matches("127(\\.\\d{1,3}){3}");
    if (!loopback && !url.getScheme().equalsIgnoreCase("https")) {
      throw RulesReader.unreadable(
          name,
          "rules can name code to run, so they need an https URL; plain http is for loopback alone");
    }
    return url;
  }

  private RulesFile accept(byte[] content, long heapBytes) throws InvalidRulesException {
    latest = content;
    if (Arrays.equals(content, TOO_LARGE)) {
      throw RulesReader.tooLarge(name, ReadingLimit.highest());
    }
    RulesFile rules = read(content, heapBytes);
    try {
      saved.write(content);
    } catch (IOException e) {
      environment.events.emitOnce(
          Event.of(
              Level.WARN,
              "rules-source",
              "cannot keep a copy of the rules, so a start needs their server; set RESILIENCE_CACHE to a private folder: "
                  + e));
    }
    return rules;
  }

  private RulesFile read(byte[] content, long heapBytes) throws InvalidRulesException {
    RulesFile rules = RulesReader.read(name, content, Paths.get("").toAbsolutePath(), heapBytes);
    good = content;
    return rules;
  }

  private RulesFile fromSavedCopy(InvalidRulesException reason, long heapBytes)
      throws InvalidRulesException {
    byte[] copy = saved.read(heapBytes);
    if (copy == null) {
      throw reason;
    }
    RulesFile rules = read(copy, heapBytes);
    latest = latest == null ? copy : latest;
    say(
        Level.WARN,
        "starting with the last good copy of the rules, since " + reason.problems().get(0));
    return rules;
  }

  @Override
  public byte[] goodContent() {
    return good;
  }

  /** It polls on another thread, since a server that hangs must not hold up the weaver. */
  @Override
  public boolean hasChanged(long now, Consumer<String> waiting) {
    Future<Reply> running = poll;
    if (running == null ? now >= nextPollAt : !running.isDone() && now - nextPollAt > LOST_NANOS) {
      nextPollAt = now;
      poll = startPoll();
    }
    if (running == null || !running.isDone()) {
      return false;
    }
    poll = null;
    nextPollAt = now + POLL_NANOS;
    byte[] content;
    try {
      Reply reply = running.get();
      content = reply.status() == 304 ? latest : contentOf(reply);
    } catch (ExecutionException | IOException | InterruptedException e) {
      Throwable cause = e.getCause() != null ? e.getCause() : e;
      if (!(cause instanceof Reply.TooLargeException)) {
        if (!down) {
          down = true;
          say(
              Level.WARN,
              "cannot fetch " + name + ", so the rules stay as they are: " + describe(cause));
        }
        return false;
      }
      content = TOO_LARGE;
      etag = null;
    }
    boolean changed = !Arrays.equals(content, latest);
    latest = changed ? content : latest;
    untaken |= changed;
    if (down) {
      down = false;
      say(Level.INFO, name + " answers again");
    }
    return untaken;
  }

  private @Nullable Future<Reply> startPoll() {
    String known = etag;
    try {
      URI url = checkedUrl();
      FutureTask<Reply> reply = new FutureTask<>(() -> fetch(url, known));
      environment.tasks.aborts().execute(reply);
      return reply;
    } catch (InvalidRulesException refusedAtStart) {
      nextPollAt = Environment.NEVER;
      return null;
    } catch (RejectedExecutionException busy) {
      return null;
    }
  }

  private Reply fetch(URI url, @Nullable String known) throws IOException {
    Map<String, String> headers =
        known == null ? Collections.emptyMap() : Collections.singletonMap("If-None-Match", known);
    return Exchange.request(
        environment,
        Exchange.Via.AGENT,
        TIMEOUT_NANOS,
        "GET",
        url,
        headers,
        new byte[0],
        RulesReader.largestFile(ReadingLimit.highest()));
  }

  private byte[] contentOf(Reply reply) throws ProtocolException {
    if (reply.status() != 200) {
      String hint = "; redirects are not followed, so give the final URL";
      throw new ProtocolException(
          "HTTP " + reply.status() + (reply.status() / 100 == 3 ? hint : ""));
    }
    byte[] body = reply.body(); // First, so that a full heap does not leave the new tag alone.
    etag = reply.header("ETag");
    return body;
  }

  private static String describe(Throwable failure) {
    return failure instanceof ProtocolException
        ? String.valueOf(failure.getMessage())
        : failure.getClass().getName();
  }

  private void say(Level level, String message) {
    environment.events.emit(Event.of(level, "rules-source", message));
  }

  @Override
  public String toString() {
    return name;
  }
}
