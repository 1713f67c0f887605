package dev.resilience.agent.runtime;

/** Durations as the log and rejections spell them. */
public final class Durations {
  private Durations() {}

  /** Rounds to what a reader needs: "250ms", "1.5s", "30s", "2m 5s", "3h 20m". */
  public static String text(long nanos) {
    long millis = rounded(Math.max(0, nanos), 1_000_000);
    if (millis < 1000) {
      return millis + "ms";
    }
    long tenths = rounded(millis, 100);
    if (tenths < 100 && tenths % 10 != 0) {
      return tenths / 10 + "." + tenths % 10 + "s";
    }
    long seconds = rounded(millis, 1000);
    if (seconds < 60) {
      return seconds + "s";
    }
    return seconds < 3600
        ? sixtieths(seconds, "m", "s")
        : sixtieths(rounded(seconds, 60), "h", "m");
  }

  private static String sixtieths(long count, String large, String small) {
    String whole = count / 60 + large;
    return count % 60 == 0 ? whole : whole + " " + count % 60 + small;
  }

  private static long rounded(long value, long unit) {
    return value / unit + (value % unit * 2 >= unit ? 1 : 0);
  }
}
