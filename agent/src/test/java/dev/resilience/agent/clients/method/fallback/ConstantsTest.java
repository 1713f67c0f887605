package dev.resilience.agent.clients.method.fallback;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.resilience.rules.FallbackSettings;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConstantsTest {
  private static Object of(String text, Class<?> type) {
    return Constants.of(new FallbackSettings.Value(text, false), type);
  }

  private static Object empty(Class<?> type) {
    return Constants.of(new FallbackSettings.Value("empty", true), type);
  }

  @Test
  void aValueTakesTheReturnType() {
    assertThat(of("-1", int.class)).isEqualTo(-1);
    assertThat(of("9000000000", Long.class)).isEqualTo(9_000_000_000L);
    assertThat(of("0.5", float.class)).isEqualTo(0.5f);
    assertThat(of("0.10", BigDecimal.class)).isEqualTo(new BigDecimal("0.10"));
    assertThat(of("007", String.class)).isEqualTo("007");
    assertThat(of("TRUE", boolean.class)).isEqualTo(true);
    assertThat(of("x", char.class)).isEqualTo('x');
    assertThat(of("seconds", TimeUnit.class)).isEqualTo(TimeUnit.SECONDS);
    assertThat(of(null, Integer.class)).isNull();
    assertThat(of("anything", void.class)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "1.5, int",
    "128, byte",
    "9000000000, int",
    "1e40, float",
    "1e400, double",
    "yes, boolean",
    "xy, char",
    ", int",
    "eons, java.util.concurrent.TimeUnit",
    "1, java.util.List"
  })
  void aValueThatDoesNotFitIsNeverRoundedOrGuessed(String text, Class<?> type) {
    assertThatIllegalArgumentException().isThrownBy(() -> of(text, type));
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        List.class,
        Set.class,
        java.util.SortedMap.class,
        java.util.Vector.class,
        int[].class,
        Stream.class
      })
  void eachCallerGetsAnEmptyOneOfItsOwn(Class<?> type) {
    assertThat(empty(type)).isInstanceOf(type).isNotSameAs(empty(type));
  }

  @Test
  void emptyFitsOnlyWhatCanBeEmpty() {
    assertThat(empty(Optional.class)).isEqualTo(Optional.empty());
    assertThatIllegalArgumentException().isThrownBy(() -> empty(Object.class));
    assertThatIllegalArgumentException().isThrownBy(() -> empty(int.class));
  }
}
