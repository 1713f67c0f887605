package dev.resilience.agent.source;

import dev.resilience.agent.guard.Environment;
import dev.resilience.agent.guard.Event;
import dev.resilience.agent.outbound.Exchange;
import dev.resilience.agent.outbound.Reply;
import dev.resilience.rules.LogSettings.Level;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.Secret;
import dev.resilience.rules.read.InvalidRulesException;
import dev.resilience.rules.read.RulesReader;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rules from a web server, polled with ETags. The last good copy serves while it is down. */
public final class RulesUrl implements RulesSource {
  private static final long POLL_NANOS = 1_000_000_000;

  /** To connect, and again to answer. It allows for a cold JVM's first handshake on little CPU. */
  private static final long TIMEOUT_NANOS = 10_000_000_000L;

  private static final int MAX_BYTES = 3 << 20;

  private final Environment environment;
  private final String location;
  private final String name;
  private final SavedCopy saved;

  private byte[] good = {};
  private byte @Nullable [] taken;
  private byte @Nullable [] pending;
  private @Nullable String etag;
  private @Nullable CompletableFuture<Reply> poll;
  private long nextPollAt;
  private boolean down;

  RulesUrl(String location, Environment environment) {
    this.environment = environment;
    this.location = location;
    this.name = withoutSecrets(location);
    this.saved = new SavedCopy(location);
  }

  /** Also for a malformed URL, such as one whose password has characters that are not escaped. */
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
  public RulesFile take() throws InvalidRulesException {
    byte[] content = pending;
    pending = null;
    if (content != null) {
      return accept(content);
    }
    URI url = checkedUrl();
    try {
      return accept(contentOf(fetch(url, null)));
    } catch (IOException e) {
      down = true;
      return fromSavedCopy(RulesReader.unreadable(name, "it cannot be fetched: " + describe(e)));
    } catch (InvalidRulesException invalid) {
      return fromSavedCopy(invalid);
    }
  }

  private URI checkedUrl() throws InvalidRulesException {
    URI url;
    try {
      url = new URI(location).parseServerAuthority();
    } catch (URISyntaxException quotesTheUrl) {
      throw RulesReader.unreadable(name, "this is not a valid URL");
    }
    String host = String.valueOf(url.getHost());
    boolean loopback =
        host.equalsIgnoreCase("localhost")
            || host.equals("[::1]")
            || host.matches("127(\\.\\d{1,3}){3}");
    if (url.getHost() == null || (!loopback && !url.getScheme().equalsIgnoreCase("https"))) {
      throw RulesReader.unreadable(
          name,
          "rules can name code to run, so they need an https URL; plain http is for loopback alone");
    }
    return url;
  }

  private RulesFile accept(byte[] content) throws InvalidRulesException {
    taken = content;
    RulesFile rules = read(content);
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

  private RulesFile read(byte[] content) throws InvalidRulesException {
    RulesFile rules = RulesReader.read(name, content, Paths.get("").toAbsolutePath());
    good = content;
    return rules;
  }

  private RulesFile fromSavedCopy(InvalidRulesException reason) throws InvalidRulesException {
    byte[] copy = saved.read();
    if (copy == null) {
      throw reason;
    }
    RulesFile rules = read(copy);
    taken = taken == null ? copy : taken;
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
    CompletableFuture<Reply> running = poll;
    if (running == null && now >= nextPollAt) {
      poll = startPoll();
    }
    if (running == null || !running.isDone()) {
      return false;
    }
    poll = null;
    nextPollAt = now + POLL_NANOS;
    try {
      Reply reply = running.get();
      byte[] content = reply.status() == 304 ? taken : contentOf(reply);
      if (down) {
        down = false;
        say(Level.INFO, name + " answers again");
      }
      pending = Arrays.equals(content, taken) ? null : content;
    } catch (ExecutionException | IOException | InterruptedException e) {
      if (!down) {
        down = true;
        say(
            Level.WARN,
            "cannot fetch "
                + name
                + ", so the rules stay as they are: "
                + describe(e.getCause() != null ? e.getCause() : e));
      }
    }
    return pending != null;
  }

  private @Nullable CompletableFuture<Reply> startPoll() {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    String known = etag;
    try {
      URI url = checkedUrl();
      environment.threads.aborts.execute(
          () -> {
            try {
              reply.complete(fetch(url, known));
            } catch (Throwable e) {
              reply.completeExceptionally(e);
            }
          });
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
        MAX_BYTES);
  }

  private byte[] contentOf(Reply reply) throws ProtocolException {
    if (reply.status() != 200) {
      throw new ProtocolException(
          "HTTP "
              + reply.status()
              + (reply.status() / 100 == 3
                  ? "; redirects are not followed, so give the final URL"
                  : ""));
    }
    etag = reply.header("ETag");
    return reply.body();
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
