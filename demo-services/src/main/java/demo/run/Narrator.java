package demo.run;

import demo.run.Sample.Answer;
import demo.run.Sample.Phase;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Prints a line a second, and from the services' logs the transitions and anything alarming. */
final class Narrator implements Scenario.Progress {
  private static final String AGENT = "[resilience] ";
  private static final Pattern WORTH_SHOWING =
      Pattern.compile("[A-Z] -> [A-Z]| ERROR |dashboard at http://");

  private Tally before = new Tally(List.of());

  @Override
  public void logged(String service, String line) {
    int mark = line.indexOf(AGENT);
    if (mark < 0 || WORTH_SHOWING.matcher(line).find()) {
      System.out.println("    " + service + " " + line.substring(Math.max(mark, 0)));
    }
  }

  @Override
  public void second(Phase phase, Tally ended) {
    int full = ended.count(Answer.FULL) - before.count(Answer.FULL);
    int fallback = ended.count(Answer.FALLBACK) - before.count(Answer.FALLBACK);
    int failed = ended.failed() - before.failed();
    before = ended;
    System.out.println(
        String.format(
            Locale.ROOT,
            "  D is %-10s  %3d full %3d fallback %3d failed  %s",
            phase.label(),
            full,
            fallback,
            failed,
            "#".repeat(full / 2) + "+".repeat(fallback / 2) + "x".repeat(failed / 2)));
  }
}
