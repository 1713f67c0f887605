package dev.resilience.rules.kind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.resilience.rules.Glob;
import dev.resilience.rules.StatusSet;
import java.net.URI;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PatternsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      *                       | POST | http://a:1/x        | true
      *.internal              | GET  | http://A.b.Internal:1/ | true
      *.internal              | GET  | http://internal:1/  | false
      get, HEAD a             | HEAD | http://a:1          | true
      GET a                   | POST | http://a:1/         | false
      https://a               | GET  | http://a:443/       | false
      HTTPS://a               | GET  | https://a:8443/     | true
      a:80                    | GET  | http://a:8080/      | false
      a/items/*               | GET  | http://a:1/items/7  | true
      a/items/*               | GET  | http://a:1/items/7/x | false
      a/items/**              | GET  | http://a:1/items    | true
      a/items/**              | GET  | http://a:1/items/7/x | true
      a/items/**              | GET  | http://a:1/itemsets | false
      a/x/**/y                | GET  | http://a:1/x/y      | true
      a/                      | GET  | http://a:1          | true
      [::1]:80                | GET  | http://[::1]:80/    | true
      """)
  void httpPatternsMatchByMethodSchemeHostPortAndPath(
      String pattern, String method, URI url, boolean matches) {
    assertThat(
            HttpPattern.parse(pattern)
                .matches(method, url.getScheme(), url.getHost(), url.getPort(), url.getPath()))
        .isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/path", "GET", "a b", "a,b", "ftp://a", "a:0", "a:70000", "a/x?y=1", "u:p@a", "a/{id}",
        "::1"
      })
  void anHttpPatternThatCouldNeverMatchIsRefused(String pattern) {
    assertThatIllegalArgumentException().isThrownBy(() -> HttpPattern.parse(pattern));
  }

  @Test
  void onlyAHostWithoutWildcardsIsNamed() {
    assertThat(HttpPattern.parse("POST Pay.Internal:1/x").exactHost()).isEqualTo("pay.internal");
    assertThat(HttpPattern.parse("POST pay.internal").namesMethodAndHost()).isTrue();
    assertThat(HttpPattern.parse("POST *.internal").namesMethodAndHost()).isFalse();
    assertThat(HttpPattern.parse("pay.internal").namesMethodAndHost()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a.B.get          | a.B       | get    | true
      a.B::get         | a.BB      | get    | false
      a.B.C#get*       | a.B$C     | getAll | true
      a.B$C.get        | a.B$C     | get    | true
      a.*.get          | a.b.C     | get    | false
      a.*.get          | a.B$$Lambda | get  | false
      a.**.*Dao.get    | a.XDao    | get    | true
      a.**.*Dao.get    | a.b.c.XDao | get   | true
      a.**.*Dao.get    | ab.XDao   | get    | false
      **.Dao.get       | Dao       | get    | true
      a.**             | a.b.C     | get    | true
      """)
  void methodPatternsMatchByClassAndName(String text, String type, String name, boolean matches) {
    MethodPattern pattern = MethodPattern.parse(text);
    assertThat(pattern.matchesType(type) && pattern.matchesName(name)).isEqualTo(matches);
  }

  @Test
  void parametersMatchBySimpleOrFullNameWithoutGenerics() {
    MethodPattern pattern =
        MethodPattern.parse("a.B$C.m(String, java.util.Map<K, List<V>>, Map.Entry, byte...)");
    assertThat(
            pattern.matchesParameters(
                List.of("java.lang.String", "java.util.Map", "java.util.Map$Entry", "byte[]")))
        .isTrue();
    assertThat(
            pattern.matchesParameters(
                List.of("x.MyString", "java.util.Map", "java.util.Map$Entry", "byte[]")))
        .isFalse();
    assertThat(pattern.exactType()).isEqualTo("a.B.C");
    assertThat(MethodPattern.parse("a.B.m()").matchesParameters(List.of("int"))).isFalse();
    assertThat(MethodPattern.parse("a.B.m").matchesParameters(List.of("int"))).isTrue();
  }

  @Property(seed = "1", tries = 5000)
  void aPathGlobAgreesWithARegularExpression(
      @ForAll("globs") List<String> segments, @ForAll("paths") List<String> path) {
    String regex =
        segments.stream()
            .map(
                s ->
                    s.equals("**")
                        ? "(/.*)?"
                        : "/" + s.replace("**", ".#").replace("*", "[^/]*").replace('#', '*'))
            .collect(Collectors.joining());
    String text = "/" + String.join("/", path);
    assertThat(Glob.ofPath("/" + String.join("/", segments)).matches(text))
        .isEqualTo(text.matches(regex));
  }

  @Property(seed = "2", tries = 3000)
  void aPlainGlobAgreesWithARegularExpression(
      @ForAll("globs") List<String> parts, @ForAll("paths") List<String> path) {
    String glob = String.join("", parts);
    String text = String.join("", path);
    assertThat(Glob.of(glob).matches(text)).isEqualTo(text.matches(glob.replace("*", ".*")));
  }

  @Property(seed = "3", tries = 3000)
  void everyMatchingClassStartsWithTheTypePrefix(
      @ForAll("globs") List<String> parts, @ForAll("paths") List<String> path) {
    MethodPattern pattern = MethodPattern.parse(String.join(".", parts) + ".m");
    String type = String.join(".", path);
    assertThat(!pattern.matchesType(type) || type.startsWith(pattern.typePrefix())).isTrue();
  }

  @Property(seed = "4", tries = 5000)
  void aGlobThatCoversAnotherMatchesAllThatItDoes(
      @ForAll("globs") List<String> first,
      @ForAll("globs") List<String> second,
      @ForAll("paths") List<String> path) {
    Glob wide = Glob.ofPath("/" + String.join("/", first));
    Glob narrow = Glob.ofPath("/" + String.join("/", second));
    String text = "/" + String.join("/", path);
    assertThat(wide.covers(narrow) && narrow.matches(text) && !wide.matches(text)).isFalse();
  }

  @Provide
  Arbitrary<List<String>> globs() {
    return Arbitraries.of("a", "b", "*", "**", "a*", "*b", "a**b", "*a*")
        .list()
        .ofMinSize(1)
        .ofMaxSize(3);
  }

  @Provide
  Arbitrary<List<String>> paths() {
    return Arbitraries.of("a", "b", "ab", "ba", "").list().ofMinSize(1).ofMaxSize(4);
  }

  @Test
  @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void manyWildcardsDoNotMakeMatchingExplode() {
    assertThat(Glob.of("*a".repeat(30) + "*b*").matches("a".repeat(100_000))).isFalse();
  }

  @Test
  void statusesAreSingleClassesOrRanges() {
    StatusSet set = StatusSet.of(List.of("429", "3XX", "500 - 502"));
    assertThat(set).hasToString("[300-399, 429, 500-502]");
    assertThat(IntStream.of(-1, 299, 300, 429, 502, 503, 999).filter(set::contains))
        .containsExactly(300, 429, 502);
  }
}
