package dev.resilience.rules.kind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.resilience.rules.Samples;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedisKindTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      cache                         | PING |             | true
      cache/*                       | PING |             | true
      cache:6380                    | GET  | a           | false
      Cache:6379/product:*          | SET  | product:1   | true
      cache/product:*               | GET  | Product:1   | false
      cache/product:*               | PING |             | false
      get, MGET cache               | GET  | a           | true
      GET,MGET cache                | SET  | a           | false
      JSON.GET c*/a b/http://c*     | JSON.GET | a b/http://c/d | true
      """)
  void aPatternSelectsByServerCommandAndKey(
      String text, String command, String key, boolean matches) {
    RedisPattern pattern = Kinds.REDIS.parse(text);

    assertThat(pattern.matchesServer("cache", 6379) && pattern.matchesCommand(command, key))
        .isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis://cache", "GET MGET cache", "GET, cache", "me@cache", "/key"})
  void aMalformedPatternIsRefused(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Kinds.REDIS.parse(text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      cache             | GET cache/a:* | true
      GET,SET cache/a*  | GET cache/a:* | true
      GET cache         | cache/a:*     | false
      cache/a:*         | GET cache     | false
      """)
  void aPatternCoversOnlyNarrowerOnes(String wide, String narrow, boolean covers) {
    assertThat(Kinds.REDIS.parse(wide).covers(Kinds.REDIS.parse(narrow))).isEqualTo(covers);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      cache               | empty | names the host and a key prefix
      */product:*         | empty | names the host and a key prefix
      cache/*:product     | empty | names the host and a key prefix
      SET cache/product:* | empty | matches none
      cache/product:*     | null  | write 'value: empty'
      """)
  void aCacheMissNeedsTheHostAKeyPrefixAndARead(String pattern, String value, String error) {
    String rule = "{name: a, redis: '" + pattern + "', fallback: [{value: " + value + "}]}";

    assertThat(Samples.errors("rules: [" + rule + "]")).singleElement().asString().contains(error);
  }
}
