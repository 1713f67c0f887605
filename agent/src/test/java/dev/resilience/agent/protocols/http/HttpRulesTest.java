package dev.resilience.agent.protocols.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.guard.route.Rulebook;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.runtime.Clock;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.rules.kind.Kinds;
import dev.resilience.rules.read.RulesReader;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HttpRulesTest {
  private final Random random = new Random(1);

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  @Test
  void theIndexFindsWhatTryingEveryRuleFindsInTheSameOrder() throws Exception {
    StringBuilder file = new StringBuilder("rules:\n");
    for (int i = 0; i < 400; i++) {
      String host =
          any("*", "a", "a.b", "*.b", "a.*", "x*a.b", "*b", "a.*.c", "b.c", "[::1]", "A.B");
      String path =
          any("", "/", "/p", "/p/", "/p/**", "/p/*", "/p*/q", "/*/q", "/p/q", "/p//q", "/**/q");
      file.append(
          "- {name: r%d, http: '%s%s%s'}\n".formatted(i, host, any("", ":80", ":81"), path));
    }
    Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM));
    rulebook.apply(RulesReader.parse(file.toString()).rules, List.of());
    HttpRules index = new HttpRules(rulebook.current());

    int matches = 0;
    for (int i = 0; i < 2000; i++) {
      String host = any("a", "a.b", "xa.b", "z.a.b", "a.b.c", "b.c", "ab", "[::1]", "::1", "a.b.");
      String path = any("", "/", "/p", "/p/", "/p/q", "/px/q", "/p//q", "/z/y/q", "//p");
      RequestLine request =
          new RequestLine("GET", "http", host, 80 + random.nextInt(3), path, null);
      List<ActiveRule> expected =
          rulebook.current().of(Kinds.HTTP).stream()
              .filter(active -> request.matches(active.rule.selector.patterns(Kinds.HTTP).get(0)))
              .toList();
      assertThat(index.matching(request, new ApiNames(List.of())))
          .as(host + path)
          .isEqualTo(expected);
      matches += expected.size();
    }
    assertThat(matches).isGreaterThan(2000);
  }

  @Test
  void aRememberedMatchServesOnlyRequestsThatMeetTheSameRules() throws Exception {
    String file =
        """
        rules:
          - {name: posts, http: 'POST a'}
          - {name: secure, http: 'https://a'}
          - {name: path, http: 'a/p/**'}
          - {name: port, http: '*:144'}
          - {name: client, method: 'okhttp3.Call.execute'}
        """;
    Rulebook rulebook = new Rulebook(new Environment(Clock.SYSTEM));
    rulebook.apply(RulesReader.parse(file).rules, List.of());
    HttpRules index = new HttpRules(rulebook.current());
    List<ApiNames> clients =
        List.of(new ApiNames(List.of("okhttp3.Call"), "execute"), new ApiNames(List.of()));

    for (int i = 0; i < 2000; i++) {
      // Ports and hosts that are 64 apart share a place in the memory.
      RequestLine request =
          new RequestLine(
              any("GET", "POST"),
              any("http", "https"),
              any("a", "!"),
              80 + 64 * random.nextInt(2),
              any("/", "/p/q"),
              null);
      ApiNames client = clients.get(random.nextInt(2));
      assertThat(index.match(request, client).rules).isEqualTo(index.matching(request, client));
    }
  }
}
