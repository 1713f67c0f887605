package demo.run;

import demo.run.Sample.Answer;
import demo.run.Sample.Page;
import demo.run.Sample.Phase;
import demo.run.Scenario.Result;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs of the scenario side by side, a column each. */
public final class Table {
  private final StringBuilder text = new StringBuilder();
  private final Map<String, Result> runs;

  private Table(Map<String, Result> runs) {
    this.runs = runs;
  }

  /** The columns come in the map's order, under its keys. */
  public static String of(Map<String, Result> runs) {
    Table table = new Table(runs);
    table.line("", runs.keySet().stream());
    table.section("All requests to A", sample -> true);
    table.section("Orders, which need D", sample -> sample.page() == Page.ORDER);
    table.section("Catalog pages, which never need D", sample -> sample.page() == Page.CATALOG);
    table.text.append("Requests that reached D\n");
    for (Phase phase : List.of(Phase.SLOW, Phase.WELL_AGAIN)) {
      table.line(
          "  while it was " + phase.label(),
          runs.values().stream().map(run -> String.valueOf(run.requestsAtD().get(phase))));
    }
    return table.text.toString();
  }

  private void section(String title, Predicate<Sample> wanted) {
    List<Tally> tallies = runs.values().stream().map(run -> run.requests().where(wanted)).toList();
    line(title, tallies.stream().map(tally -> String.valueOf(tally.sent())));
    line("  served in full", tallies.stream().map(tally -> share(tally.count(Answer.FULL), tally)));
    line(
        "  served with a fallback",
        tallies.stream().map(tally -> share(tally.count(Answer.FALLBACK), tally)));
    line(
        "  failed, or no answer in " + Load.PATIENCE.toSeconds() + " s",
        tallies.stream().map(tally -> share(tally.failed(), tally)));
    line("  p99", tallies.stream().map(tally -> latency(tally.p99())));
  }

  private void line(String label, Stream<String> cells) {
    text.append("%-36s".formatted(label));
    cells.forEach(cell -> text.append("%20s".formatted(cell)));
    text.append('\n');
  }

  private static String share(int count, Tally of) {
    return String.format(Locale.ROOT, "%d (%.1f%%)", count, 100.0 * count / of.sent());
  }

  private static String latency(Duration latency) {
    return latency.compareTo(Load.PATIENCE) < 0
        ? latency.toMillis() + " ms"
        : "over " + Load.PATIENCE.toSeconds() + " s";
  }
}
