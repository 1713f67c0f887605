package demo.run;

import java.time.Duration;
import java.util.Locale;

/** One request to A, as its user saw it. Latency counts from when the request was due. */
public record Sample(Phase phase, Page page, Answer answer, Duration latency) {

  /** What D was like when the request was sent. */
  public enum Phase {
    HEALTHY,
    SLOW,
    DEAD,
    WELL_AGAIN;

    String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  public enum Page {
    /** Needs D. */
    ORDER,
    /** Never needs D. */
    CATALOG;

    String path() {
      return "/" + name().toLowerCase(Locale.ROOT);
    }
  }

  public enum Answer {
    FULL,
    FALLBACK,
    ERROR,
    TOO_LATE
  }
}
