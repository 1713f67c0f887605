package dev.resilience.it.hunt.servers;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The execution of a step that a row, a request or a message came from. */
public record Origin(int step, int execution) {
  private static final Pattern TEXT = Pattern.compile("#(\\d+)-(\\d+)#");

  /** Finds what {@link legacy.hunt.model.Answers#origin} wrote. */
  public static Optional<Origin> in(String text) {
    Matcher found = TEXT.matcher(text);
    return found.find()
        ? Optional.of(
            new Origin(Integer.parseInt(found.group(1)), Integer.parseInt(found.group(2))))
        : Optional.empty();
  }
}
