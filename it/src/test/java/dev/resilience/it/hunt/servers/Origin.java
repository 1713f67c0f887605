package dev.resilience.it.hunt.servers;

import dev.resilience.it.hunt.generate.Scenario;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The execution of a step that a row, a request or a message came from. */
public record Origin(int step, int execution) {
  private static final Pattern TEXT = Pattern.compile("origin(\\d+)-(\\d+)x");

  /** Their steps in the same order, without the probes. */
  public static List<Integer> stepsOf(List<Origin> origins) {
    return origins.stream().map(Origin::step).filter(step -> step < Scenario.FIRST_PROBE).toList();
  }

  /** Finds what {@link legacy.hunt.model.Answers#origin} wrote. */
  public static Optional<Origin> in(String text) {
    Matcher found = TEXT.matcher(text);
    return found.find()
        ? Optional.of(
            new Origin(Integer.parseInt(found.group(1)), Integer.parseInt(found.group(2))))
        : Optional.empty();
  }
}
