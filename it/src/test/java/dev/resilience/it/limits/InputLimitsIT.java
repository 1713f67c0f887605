package dev.resilience.it.limits;

import static dev.resilience.it.limits.CappedRun.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class InputLimitsIT {
  private static final int HEAP_MEGABYTES = 128;
  private static final String MULTIPLYING_ALIASES =
      "a0: &a0 x\n"
          + lines(20, i -> "a" + (i + 1) + ": &a" + (i + 1) + " {" + tenKeysFor("*a" + i) + "}");
  private static final String RETRY = "resilience4j.retry.instances.";

  private static String tenKeysFor(String value) {
    return lines(10, i -> "k" + i + ": " + value + " ,").replace('\n', ' ');
  }

  static Stream<Arguments> filesPastALimit() {
    return Stream.of(
        arguments("check", "larger than 3 MB", "#\n".repeat(1 << 21)),
        arguments("check", "larger than 30 MB", MULTIPLYING_ALIASES),
        arguments("check", "250,000 characters", "x".repeat(3 << 20)),
        arguments("check", "50 levels", "a: \"\u00a0\"\nb: " + "[[[[[[[[[\n".repeat(300_000)),
        arguments(
            "check",
            "keys and values",
            "rules: [\n" + "a,a,a,a,a,a,a,a,a,a,\n".repeat(140_000) + "]"),
        arguments("import", "larger than 1 MB", "#\n".repeat(1 << 20)),
        arguments("import", "larger than 10 MB", MULTIPLYING_ALIASES),
        arguments("import", "50 levels", "[".repeat(1 << 20)),
        arguments("import", "keys and values", "a: [" + "a,".repeat(520_000) + "]"),
        arguments(
            "import",
            "10,000 resilience4j keys",
            lines(10_001, i -> RETRY + i + ".maxAttempts: 2")),
        arguments("import", "2,000 rules", lines(2001, i -> RETRY + "r" + i + ".maxAttempts: 2")),
        arguments(
            "import", "100 profiles", "spring.profiles.active:\n" + lines(20_000, i -> "- p" + i)),
        arguments(
            "import",
            "500 classes",
            RETRY + "a.retryExceptions:\n" + lines(501, i -> "- a.B" + i)));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("filesPastALimit")
  void aFilePastALimitIsRefusedInOneLine(String command, String limit, String content) {
    CappedRun run = CappedRun.of(HEAP_MEGABYTES, command, content);
    assertThat(run.err().lines()).singleElement().asString().contains(limit);
    assertThat(run.status()).isOne();
    assertThat(run.out()).isEmpty();
  }

  @Test
  void tooManyRulesOrPoliciesAreRefused() {
    CappedRun run =
        CappedRun.of(
            HEAP_MEGABYTES,
            "check",
            "policies:\n"
                + lines(10_001, i -> "  p" + i + ": {timeout: 1s}")
                + "rules:\n"
                + lines(10_001, i -> "- {name: r" + i + ", http: a}"));
    assertThat(run.err().lines()).hasSize(2).allMatch(line -> line.contains("more than 10000"));
    assertThat(run.status()).isOne();
  }

  @Test
  void valuesPastTheirLimitsAreRefusedTogetherAndTheListOfErrorsEnds() {
    CappedRun run =
        CappedRun.of(
            HEAP_MEGABYTES,
            "check",
            "rules:\n"
                + ("- {name: a, http: [" + "a,".repeat(1001) + "]}\n")
                + ("- {name: b, http: a, fallback: [" + "response,".repeat(21) + "]}\n")
                + ("- {name: c, http: " + "a".repeat(2001) + "}\n")
                + ("- {name: " + "d".repeat(201) + ", http: a}\n")
                + lines(5000, i -> "- {name: r" + i + ", http: a, timeout: 5}"));
    assertThat(run.err())
        .contains(
            "more than 1000 entries",
            "more than 20 entries",
            "2,000 characters",
            "200 characters",
            "only the first 1000")
        .hasLineCount(1001);
    assertThat(run.status()).isOne();
  }
}
