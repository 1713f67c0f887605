package dev.resilience.agent.protocols.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepeatsTest {
  @ParameterizedTest
  @CsvSource({
    "GET, Accept, text/html, true",
    "PUT, Accept, text/html, false",
    "DELETE, Accept, text/html, false",
    "POST, Idempotency-Key, 7, true",
    "POST, Idempotency-Key, ' ', false",
    "PUT, If-Match, v7, true",
    "PATCH, If-Match, v7, true",
    "POST, If-Match, v7, false",
    "PUT, If-Match, *, false",
    "PUT, If-None-Match, *, true",
    "PUT, If-None-Match, v7, false",
    "DELETE, If-Unmodified-Since, 'Sun, 06 Nov 1994 08:49:37 GMT', true"
  })
  void aWriteToleratesALateArrivalOnlyIfAHeaderMakesTheLateCopyFail(
      String method, String header, String value, boolean tolerates) {
    assertThat(
            Repeats.toleratesLateArrival(method, name -> name.equals(header) ? value : null, false))
        .isEqualTo(tolerates);
  }
}
