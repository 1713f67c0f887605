package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.resilience.rules.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LimitsTest {
  private static String lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
  }

  private static void assertRefused(String yaml, String message) {
    assertThat(Samples.errors(yaml)).singleElement().asString().contains(message);
  }

  @Test
  void tenThousandRulesOverAChainOfTenThousandPoliciesLoad() throws Exception {
    String yaml =
        "policies:\n"
            + lines(9999, i -> "  p" + i + ": {extends: p" + (i + 1) + "}")
            + "  p9999: {timeout: 1s}\nrules:\n"
            + lines(10_000, i -> "- {name: r" + i + ", http: a/" + i + "/**, policy: p0}");
    assertThat(RulesReader.parse(yaml).rules)
        .hasSize(10_000)
        .allMatch(r -> Duration.ofSeconds(1).equals(r.timeout));
  }

  @Test
  void longWildcardPatternsDoNotStallTheSearchForHiddenRules() throws Exception {
    String yaml =
        "rules:\n"
            + lines(64, i -> "- {name: r" + i + ", method: '**" + "a*".repeat(400) + "b*.m'}")
            + lines(3000, i -> "- {name: s" + i + ", method: " + "a".repeat(900) + i + ".m}");
    assertThat(RulesReader.parse(yaml).rules).hasSize(3064);
  }

  @Test
  void oneRuleMoreIsRefused() {
    assertRefused(
        "rules:\n" + lines(10_001, i -> "- {name: r" + i + ", http: a}"),
        "more than 10000 entries");
  }

  @Test
  void aFileMayHaveThreeMegabytesAndNoMore(@TempDir Path folder) throws Exception {
    String full = ("rules: []\n" + ("#".repeat(1023) + "\n").repeat(3072)).substring(0, 3 << 20);
    assertThat(RulesReader.read(Files.writeString(folder.resolve("r.yml"), full)).rules).isEmpty();
    Path larger = Files.writeString(folder.resolve("r.yml"), full + "#");
    assertThatThrownBy(() -> RulesReader.read(larger))
        .hasMessage("r.yml: the file is larger than 3 MB");
  }

  @Test
  void anEndlessLineIsRefused() {
    assertRefused("rules: []\n#" + "x".repeat(250_000), "2:1: the line is longer");
  }

  @Test
  void deepNestingIsRefusedAlsoThroughAliases() {
    assertRefused("rules: " + "[".repeat(100_000), "50 levels");
    assertRefused(
        "a0: &a0 x\n" + lines(60, i -> "a" + (i + 1) + ": &a" + (i + 1) + " [*a" + i + "]"),
        "50 levels");
    assertRefused("rules: []\na: " + "[".repeat(49) + "]".repeat(49), "unknown key");
  }

  @Test
  void aliasesThatMultiplyAreRefused() {
    assertRefused(
        "a0: &a0 x\n"
            + lines(
                20,
                i -> "a" + (i + 1) + ": &a" + (i + 1) + " [" + ("*a" + i + ",").repeat(9) + "]"),
        "aliases written out");
  }

  @Test
  void anAnchorMayBeUsedByThousandsOfRules() throws Exception {
    assertThat(
            RulesReader.parse(
                    "policies: {p: &p {timeout: 1s}}\nrules:\n"
                        + lines(2000, i -> "- {<<: *p, name: r" + i + ", http: h" + i + "}"))
                .rules)
        .hasSize(2000);
  }

  @Test
  void longListsNamesAndPatternsAreRefused() {
    assertRefused(Samples.fileWith("http: [" + "a,".repeat(1001) + "]"), "more than 1000 entries");
    assertRefused(
        Samples.fileWith("http: a, fallback: [" + "response,".repeat(21) + "]"),
        "more than 20 entries");
    assertRefused(Samples.fileWith("http: " + "a".repeat(2001)), "2,000 characters");
    assertRefused("rules: [{http: a, name: " + "a".repeat(201) + "}]", "200 characters");
    assertRefused(
        Samples.fileWith("http: '" + "${RULES_TEST_A:".repeat(5000) + "}".repeat(5000) + "'"),
        "nested more than 10");
  }

  @Test
  void aFloodOfErrorsIsCutShortAndSaysSo() {
    assertThat(Samples.errors(lines(5000, i -> "key" + i + ": 1")))
        .hasSize(1001)
        .last()
        .asString()
        .contains("only the first 1000");
  }
}
