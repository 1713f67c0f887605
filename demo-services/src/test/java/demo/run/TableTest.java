package demo.run;

import static org.assertj.core.api.Assertions.assertThat;

import demo.run.Sample.Answer;
import demo.run.Sample.Page;
import demo.run.Sample.Phase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TableTest {
  @Test
  void theP99IsTheNearestRank() {
    Tally tally =
        new Tally(
            IntStream.rangeClosed(1, 200)
                .mapToObj(millis -> sample(Page.ORDER, Answer.FULL, millis))
                .toList());

    assertThat(tally.p99()).hasMillis(198);
  }

  @Test
  void fallbacksAndLateAnswersAreNotCountedAsFullAnswers() {
    Tally requests =
        new Tally(
            List.of(
                sample(Page.ORDER, Answer.FULL, 5),
                sample(Page.ORDER, Answer.FALLBACK, 5),
                sample(Page.ORDER, Answer.ERROR, 5),
                sample(Page.ORDER, Answer.TOO_LATE, 2001),
                sample(Page.CATALOG, Answer.FULL, 7)));

    String table =
        Table.of(
            Map.of(
                "run",
                new Scenario.Result(requests, Map.of(Phase.SLOW, 3, Phase.WELL_AGAIN, 9), 3)));

    assertThat(table)
        .containsIgnoringWhitespaces(
            """
        Orders, which need D                4
          served in full                    1 (25.0%)
          served with a fallback            1 (25.0%)
          failed, or no answer in 2 s       2 (50.0%)
          p99                               over 2 s
        Catalog pages, which never need D   1
          served in full                    1 (100.0%)
          served with a fallback            0 (0.0%)
          failed, or no answer in 2 s       0 (0.0%)
          p99                               7 ms
        Requests that reached D
          while it was slow                 3
          while it was well again           9
        """);
  }

  private static Sample sample(Page page, Answer answer, int millis) {
    return new Sample(Phase.SLOW, page, answer, Duration.ofMillis(millis));
  }
}
