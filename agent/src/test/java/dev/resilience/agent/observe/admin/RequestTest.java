package dev.resilience.agent.observe.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.Damage;
import dev.resilience.rules.AdminSettings;
import dev.resilience.rules.read.RulesReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RequestTest {
  private static final String HEAD =
      "GET /history?rule=a%20b&target=c%3A80 HTTP/1.1\nHost: localhost:9464\nLast-Event-ID: 12";

  @Test
  void aHeadGivesItsPathParametersAndHeaders() {
    Request request = Request.parse(HEAD);
    assertThat(request.path).isEqualTo("/history");
    assertThat(request.parameter("rule")).isEqualTo("a b");
    assertThat(request.header("HOST")).isEqualTo("localhost:9464");
    assertThat(request.lastEventId()).isEqualTo(12);
  }

  @Test
  void aDamagedHeadIsMalformedOrSafeToAskAbout() throws Exception {
    AdminSettings settings = RulesReader.parse("{rules: [], admin: {port: 0}}").admin;
    int parsed = 0;
    for (int seed = 0; seed < 10_000; seed++) {
      Request request = Request.parse(Damage.to(HEAD, seed));
      if (request != null) {
        parsed++;
        assertThat(request.path).as("seed %d", seed).startsWith("/").doesNotContain(" ", "?");
        assertThat(request.lastEventId()).as("seed %d", seed).isNotNegative();
        if (AllowedHosts.allow(settings, request.header("Host"))) {
          assertThat(request.header("Host")).as("seed %d", seed).matches("(localhost(:\\d+)?)?");
        }
      }
    }
    assertThat(parsed).isBetween(1000, 9000);
  }
}
