package dev.resilience.rules;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a rule departs from the default idea of a failure. */
public final class FailureSettings {
  /** An empty list means the default. */
  public final List<String> recordExceptions;

  public final List<String> ignoreExceptions;
  public final @Nullable StatusSet recordStatuses;
  public final @Nullable StatusSet ignoreStatuses;
  public final List<FailedResult> failedResults;

  public FailureSettings(
      List<String> recordExceptions,
      List<String> ignoreExceptions,
      @Nullable StatusSet recordStatuses,
      @Nullable StatusSet ignoreStatuses,
      List<FailedResult> failedResults) {
    this.recordExceptions = Collections.unmodifiableList(new ArrayList<>(recordExceptions));
    this.ignoreExceptions = Collections.unmodifiableList(new ArrayList<>(ignoreExceptions));
    this.recordStatuses = recordStatuses;
    this.ignoreStatuses = ignoreStatuses;
    this.failedResults = Collections.unmodifiableList(new ArrayList<>(failedResults));
  }
}
