package dev.resilience.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AuthorityTest {
  @ParameterizedTest
  @CsvSource({
    "http://otel_collector:4318/v1, otel_collector:4318,",
    "http://_a.b_c, _a.b_c,",
    "http://shop.1st, shop.1st,",
    "redis://:p%40ss@shop_redis_1:6379/0, shop_redis_1:6379, :p@ss",
    "redis://u:p%40ss@[::1]:6379, [::1]:6379, u:p@ss"
  })
  void aHostIsFoundWhereverDnsWouldFindIt(URI url, String server, String userInfo) {
    Authority authority = Authority.of(url);

    assertThat(authority).hasToString(server).matches(Authority::isValid);
    assertThat(authority.userInfo).isEqualTo(userInfo);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http:///a",
        "http://a_b:0",
        "http://a_b:65536",
        "http://a_b:x",
        "http://a%2fb",
        "http://u@v@a_b",
        "mailto:a_b"
      })
  void anythingElseIsNoServer(URI url) {
    assertThat(Authority.of(url).isValid()).isFalse();
  }
}
