package dev.resilience.agent.runtime;

import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The request that the current thread serves, for those who sample its calls. */
public final class InboundPath {
  private static final int MOST_SEGMENTS = 4;

  /** A word such as {@code order-items}, {@code v2} or {@code login.do}, or else a wildcard. */
  private static final Pattern WORD =
      Pattern.compile(
          "(?=.{1,24}$)[A-Za-z][a-z]*([-_.]?[A-Z][a-z]{2,}|[-_.][a-z]+)*|v\\d{1,2}"
              + "|\\*\\*|\\*\\.[a-z]{1,8}");

  private static final ThreadLocal<@Nullable Supplier<String>> SERVED = new ThreadLocal<>();

  private InboundPath() {}

  /**
   * Notes that the thread serves a request, until {@link #leave}.
   *
   * @param request gives the method, a space and the path as the application has declared it. It is
   *     asked only for a sample
   */
  public static void enter(Supplier<String> request) {
    SERVED.set(request);
  }

  @SuppressWarnings(
      "ThreadLocalUsage") // Removing the entry would have each request make a new one.
  public static void leave() {
    SERVED.set(null);
  }

  public static boolean isEntered() {
    return SERVED.get() != null;
  }

  static @Nullable String current() {
    Supplier<String> request = SERVED.get();
    return request == null ? null : withoutValues(request.get());
  }

  /** Puts a star for each variable or other segment that is no word, and drops any query. */
  static String withoutValues(String request) {
    int space = request.indexOf(' ');
    String method = request.substring(0, Math.max(0, space));
    StringBuilder text =
        new StringBuilder(method.matches("[A-Z]{3,10}") ? method : "*").append(' ');
    int segments = 0;
    for (String segment : request.substring(space + 1).split("[?#]", 2)[0].split("/", 64)) {
      if (segment.isEmpty()) {
        continue;
      }
      if (++segments > MOST_SEGMENTS) {
        return text.append("/**").toString();
      }
      text.append('/').append(WORD.matcher(segment).matches() ? segment : "*");
    }
    return (segments == 0 ? text.append('/') : text).toString();
  }
}
