package dev.resilience.agent.protocols.http;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads HTTP's {@code Retry-After}: a number of seconds, or a date in any of its three forms. */
public final class RetryAfter {
  private static final int LONGEST_HEADER = 100;

  private RetryAfter() {}

  /**
   * Returns the wait in nanoseconds: 0 for a date that has passed, {@link Long#MAX_VALUE} for a
   * wait too long to count, and -1 if the header is absent or unreadable.
   */
  public static long nanos(@Nullable String header, long nowEpochMillis) {
    String text = header == null ? "" : header.trim();
    if (text.isEmpty()) {
      return -1;
    }
    long seconds = 0;
    for (int i = 0; i < text.length(); i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return text.length() > LONGEST_HEADER ? -1 : untilDate(text, nowEpochMillis);
      }
      seconds = Math.min(seconds * 10 + digit, Long.MAX_VALUE / 100);
    }
    return TimeUnit.SECONDS.toNanos(seconds);
  }

  private static long untilDate(String text, long nowEpochMillis) {
    // The day's name adds nothing, and a wrong one should not make us ignore the server.
    String date = text.substring(text.indexOf(' ') + 1).replaceAll(" +", " ").trim();
    try {
      LocalDateTime time = LocalDateTime.parse(date, format(date, nowEpochMillis));
      long seconds = time.toEpochSecond(ZoneOffset.UTC);
      long millis = TimeUnit.SECONDS.toMillis(Math.max(0, seconds)) - nowEpochMillis;
      return TimeUnit.MILLISECONDS.toNanos(Math.max(0, millis));
    } catch (DateTimeException unreadable) {
      return -1;
    }
  }

  private static DateTimeFormatter format(String date, long nowEpochMillis) {
    DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().parseCaseInsensitive();
    if (date.indexOf('-') >= 0) {
      // A year of two digits lies at most 50 years ahead.
      int year = Instant.ofEpochMilli(nowEpochMillis).atOffset(ZoneOffset.UTC).getYear();
      format
          .appendPattern("d-MMM-")
          .appendValueReduced(ChronoField.YEAR, 2, 4, year - 49)
          .appendPattern(" HH:mm:ss 'GMT'");
    } else if (Character.isDigit(date.charAt(0))) {
      format.appendPattern("d MMM uuuu HH:mm:ss 'GMT'");
    } else {
      format.appendPattern("MMM d HH:mm:ss uuuu");
    }
    return format.toFormatter(Locale.US);
  }
}
