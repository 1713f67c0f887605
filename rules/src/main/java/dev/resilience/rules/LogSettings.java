package dev.resilience.rules;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The {@code log} section. */
public final class LogSettings {
  public final Format format;

  /** Null means standard error. */
  public final @Nullable Path file;

  public final Level level;

  public LogSettings(Format format, @Nullable Path file, Level level) {
    this.format = format;
    this.file = file;
    this.level = level;
  }

  public static final LogSettings DEFAULT = new LogSettings(Format.TEXT, null, Level.INFO);

  /** How a line is written. */
  public enum Format {
    TEXT,
    JSON
  }

  /** From the least to the most severe. */
  public enum Level {
    DEBUG,
    INFO,
    WARN,
    ERROR
  }
}
