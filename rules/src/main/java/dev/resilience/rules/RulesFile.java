package dev.resilience.rules;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rules file that has passed every check. */
public final class RulesFile {
  /** The rules are in the order of the file, which is the order of matching. */
  public final List<Rule> rules;

  public final LogSettings log;
  public final @Nullable AdminSettings admin;
  public final @Nullable OtlpSettings otlp;
  public final @Nullable FleetSettings fleet;
  public final List<Path> fallbackJars;
  public final List<Problem> warnings;

  public RulesFile(
      List<Rule> rules,
      LogSettings log,
      @Nullable AdminSettings admin,
      @Nullable OtlpSettings otlp,
      @Nullable FleetSettings fleet,
      List<Path> fallbackJars,
      List<Problem> warnings) {
    this.rules = Collections.unmodifiableList(new ArrayList<>(rules));
    this.log = log;
    this.fleet = fleet;
    this.admin = admin;
    this.otlp = otlp;
    this.fallbackJars = Collections.unmodifiableList(new ArrayList<>(fallbackJars));
    this.warnings = Collections.unmodifiableList(new ArrayList<>(warnings));
  }
}
