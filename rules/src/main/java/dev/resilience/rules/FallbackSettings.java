package dev.resilience.rules;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of a rule's {@code fallback} list. */
public abstract class FallbackSettings {
  private final String kind;

  private FallbackSettings(String kind) {
    this.kind = kind;
  }

  /** The entry's key in the file. */
  public final String kind() {
    return kind;
  }

  /** A constant of the return type. */
  public static final class Value extends FallbackSettings {
    /** The text is null for a YAML null. */
    public final @Nullable String text;

    /** True for the unquoted word {@code empty}. */
    public final boolean empty;

    public Value(@Nullable String text, boolean empty) {
      super("value");
      this.text = text;
      this.empty = empty;
    }
  }

  /** What another method returns. */
  public static final class Method extends FallbackSettings {
    /** Null means the same object. */
    public final @Nullable String className;

    public final String methodName;

    public Method(@Nullable String className, String methodName) {
      super("method");
      this.className = className;
      this.methodName = methodName;
    }
  }

  /** The latest good answer to the same call. */
  public static final class LastGood extends FallbackSettings {
    public final Duration maxAge;
    public final int maxEntries;
    public final boolean sameForAllCallers;

    public LastGood(Duration maxAge, int maxEntries, boolean sameForAllCallers) {
      super("lastGood");
      this.maxAge = maxAge;
      this.maxEntries = maxEntries;
      this.sameForAllCallers = sameForAllCallers;
    }
  }

  /** A fixed HTTP response. */
  public static final class Response extends FallbackSettings {
    public final int status;
    public final Map<String, String> headers;
    public final String body;

    public Response(int status, Map<String, String> headers, String body) {
      super("response");
      this.status = status;
      this.headers = Collections.unmodifiableMap(new LinkedHashMap<>(headers));
      this.body = body;
    }
  }

  /** The same request, sent elsewhere. */
  public static final class Alternate extends FallbackSettings {
    public final URI url;
    public final boolean forwardCredentials;

    public Alternate(URI url, boolean forwardCredentials) {
      super("alternate");
      this.url = url;
      this.forwardCredentials = forwardCredentials;
    }
  }

  /** A write kept on disk for later delivery. */
  public static final class Queue extends FallbackSettings {
    public final Path directory;
    public final Duration maxAge;
    public final int maxEntries;

    /** The size is in bytes. */
    public final long maxSize;

    public Queue(Path directory, Duration maxAge, int maxEntries, long maxSize) {
      super("queue");
      this.directory = directory;
      this.maxAge = maxAge;
      this.maxEntries = maxEntries;
      this.maxSize = maxSize;
    }
  }
}
