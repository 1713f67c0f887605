package dev.resilience.it.bench;

import demo.run.Load;
import demo.run.Sample;
import demo.run.Sample.Answer;
import demo.run.Sample.Phase;
import demo.run.Scenario;
import demo.run.Scenario.Result;
import demo.run.Tally;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws a column for each run: how requests ended, and below that how long each took. */
final class CascadePlot {
  private static final int LEFT = 78;
  private static final int WIDTH = 270;
  private static final int GAP = 22;
  private static final int HEIGHT = 130;
  private static final int SHARES_TOP = 56;
  private static final int LATENCY_TOP = SHARES_TOP + HEIGHT + 22;
  private static final int BOTTOM = LATENCY_TOP + HEIGHT;
  private static final int REQUESTS_IN_A_BAR = Scenario.REQUESTS_PER_SECOND / 2;
  private static final String FULL = "#2b7bba";
  private static final String FALLBACK = "#f0b429";
  private static final String FAILED = "#b3261e";

  private final StringBuilder svg = new StringBuilder();

  /** The width of one request. Requests leave on a schedule, so their order gives their time. */
  private final double step;

  private CascadePlot(int mostRequests) {
    step = (double) WIDTH / mostRequests;
  }

  static String of(Map<String, Result> runs) {
    CascadePlot plot =
        new CascadePlot(
            runs.values().stream().mapToInt(run -> run.requests().sent()).max().orElseThrow());
    int right = LEFT + runs.size() * (WIDTH + GAP);
    plot.add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='11' fill='#222'>",
        right, BOTTOM + 66);
    plot.add("<title>Requests to A while D turns slow, dies and comes back</title>");
    plot.add("<rect width='100%%' height='100%%' fill='white'/>");
    plot.axes(right - GAP);
    int left = LEFT;
    for (Map.Entry<String, Result> run : runs.entrySet()) {
      plot.add("<g transform='translate(%d)'>", left);
      plot.column(run.getKey(), run.getValue().requests());
      plot.add("</g>");
      left += WIDTH + GAP;
    }
    plot.key(0, FULL, "served in full");
    plot.key(1, FALLBACK, "served with a fallback");
    plot.key(2, FAILED, "failed, or no answer in " + Load.PATIENCE.toSeconds() + " s");
    plot.add("</svg>");
    return plot.svg.toString();
  }

  private void axes(int right) {
    for (int percent : List.of(0, 50, 100)) {
      text(LEFT - 6, SHARES_TOP + HEIGHT * (1 - percent / 100.0) + 4, "end", percent + "%");
    }
    for (int millis : List.of(1, 10, 100, 1000)) {
      add("<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, latencyY(millis), right);
      text(LEFT - 6, latencyY(millis) + 4, "end", millis + " ms");
    }
    String label = "<text transform='translate(16 %d) rotate(-90)' text-anchor='middle'>%s</text>";
    add(label, SHARES_TOP + HEIGHT / 2, "share of requests");
    add(label, LATENCY_TOP + HEIGHT / 2, "latency of each request");
  }

  private void column(String name, Tally requests) {
    add(
        "<text y='22' font-size='13' font-weight='bold'>%s: %.1f%% served</text>",
        name, CascadeBenchmarkIT.served(requests));
    List<Sample> samples = requests.samples();
    for (int first = 0; first < samples.size(); first += REQUESTS_IN_A_BAR) {
      bar(
          first,
          new Tally(samples.subList(first, Math.min(samples.size(), first + REQUESTS_IN_A_BAR))));
    }
    for (String colour : List.of(FULL, FALLBACK, FAILED)) {
      StringBuilder dots = new StringBuilder();
      for (int i = 0; i < samples.size(); i++) {
        if (colour(samples.get(i).answer()).equals(colour)) {
          dots.append(
              Bench.format(
                  "M%.1f %.0fh0", i * step, latencyY(samples.get(i).latency().toNanos() / 1e6)));
        }
      }
      add("<path d='%s' stroke='%s' stroke-width='2.4' stroke-linecap='round'/>", dots, colour);
    }
    int first = 0;
    for (Phase phase : Phase.values()) {
      int count = requests.where(sample -> sample.phase() == phase).sent();
      String state =
          phase == Phase.HEALTHY
              ? "D is up"
              : phase.name().toLowerCase(Locale.ROOT).replace('_', ' ');
      text((first + count / 2.0) * step, SHARES_TOP - 7, "middle", state);
      if (first > 0) {
        add(
            "<path d='M%.1f %dV%d' stroke='#222' stroke-dasharray='2 3'/>",
            first * step, SHARES_TOP - 4, BOTTOM);
      }
      first += count;
    }
    for (int second = 0; second * Scenario.REQUESTS_PER_SECOND < samples.size(); second += 5) {
      text(second * Scenario.REQUESTS_PER_SECOND * step, BOTTOM + 18, "middle", second + " s");
    }
  }

  private void bar(int first, Tally requests) {
    double top = SHARES_TOP + HEIGHT;
    for (Answer answer : Answer.values()) {
      double height = (double) HEIGHT * requests.count(answer) / requests.sent();
      top -= height;
      if (height > 0) {
        add(
            "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>",
            first * step, top, Math.max(0, requests.sent() * step - 0.6), height, colour(answer));
      }
    }
  }

  private static String colour(Answer answer) {
    return switch (answer) {
      case FULL -> FULL;
      case FALLBACK -> FALLBACK;
      case ERROR, TOO_LATE -> FAILED;
    };
  }

  /** Logarithmic, from 1 ms to a little over the users' patience. */
  private static double latencyY(double millis) {
    double ceiling = 1.25 * Load.PATIENCE.toMillis();
    return BOTTOM - HEIGHT * Math.log(Math.max(1, Math.min(millis, ceiling))) / Math.log(ceiling);
  }

  private void key(int place, String colour, String meaning) {
    int left = LEFT + place * 170;
    add("<rect x='%d' y='%d' width='11' height='11' fill='%s'/>", left, BOTTOM + 38, colour);
    text(left + 16, BOTTOM + 48, "start", meaning);
  }

  private void text(double x, double y, String anchor, String text) {
    add("<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, text);
  }

  private void add(String pattern, Object... values) {
    svg.append(Bench.format(pattern, values)).append('\n');
  }
}
