package dev.resilience.agent.guard.condition;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class HistoryTest {
  @Test
  void itGivesBackTheLatestRowsWhateverTheirValues() {
    SplittableRandom random = new SplittableRandom(1);
    History history = new History(30, 21);
    List<int[]> rows = new ArrayList<>();
    for (int added = 1; added <= 200; added++) {
      int[] row = new int[21];
      Arrays.setAll(row, column -> random.nextInt() >>> random.nextInt(32) & -random.nextInt(2));
      rows.add(row);
      history.add(row.clone());

      int column = random.nextInt(21);
      assertThat(history.last(40, column))
          .isEqualTo(
              rows.stream().skip(Math.max(0, added - 30)).mapToInt(old -> old[column]).toArray());
    }
  }
}
