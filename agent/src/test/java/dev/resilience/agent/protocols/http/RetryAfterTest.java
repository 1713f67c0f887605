package dev.resilience.agent.protocols.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetryAfterTest {
  private static final long NOW = Instant.parse("2026-03-02T10:15:00.500Z").toEpochMilli();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      0                                | 0
      ' 120 '                          | 120000
      Mon, 02 Mar 2026 10:15:30 GMT    | 29500
      Monday, 02-Mar-26 10:15:30 GMT   | 29500
      Mon Mar  2 10:15:30 2026         | 29500
      Thu Mar 12 10:15:00 2026         | 863999500
      fri, 2 MAR 2026 10:15:30 GMT     | 29500
      Sun, 06 Nov 1994 08:49:37 GMT    | 0
      Sunday, 06-Nov-94 08:49:37 GMT   | 0
      """)
  void secondsAndAllThreeDateFormsAreRead(String header, long millis) {
    assertThat(RetryAfter.nanos(header, NOW)).isEqualTo(millis * 1_000_000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"9223372037", "99999999999999999999999999", "Fri, 31 Dec 9999 23:59:59 GMT"})
  void anEnormousWaitDoesNotWrapAround(String header) {
    assertThat(RetryAfter.nanos(header, NOW)).isEqualTo(Long.MAX_VALUE);
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(
      strings = {
        "",
        " ",
        "-1",
        "1.5",
        "5s",
        "1 2",
        "soon",
        "Mon,",
        "Mon, 42 Mar 2026 10:15:30 GMT",
        "Mon, 02 Mar 2026 10:15:30 PST"
      })
  void anythingElseIsUnreadable(String header) {
    assertThat(RetryAfter.nanos(header, NOW)).isEqualTo(-1);
  }
}
