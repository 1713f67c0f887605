package dev.resilience.agent.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "-1, 0ms",
    "0, 0ms",
    "250000000, 250ms",
    "999600000, 1s",
    "1500000000, 1.5s",
    "9960000000, 10s",
    "12300000000, 12s",
    "29999000000, 30s",
    "59700000000, 1m",
    "125000000000, 2m 5s",
    "3599900000000, 1h",
    "12000000000000, 3h 20m",
    "9223372036854775807, 2562047h 47m"
  })
  void durationsAreRoundedForReading(long nanos, String text) {
    assertThat(Durations.text(nanos)).isEqualTo(text);
  }
}
