package dev.resilience.rules.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.rules.Rule;
import dev.resilience.rules.Samples;
import dev.resilience.rules.schema.FileKeys;
import dev.resilience.rules.schema.PolicyKeys;
import dev.resilience.rules.schema.RuleKeys;
import dev.resilience.rules.schema.Section;
import dev.resilience.rules.schema.Setting;
import dev.resilience.rules.schema.Spelling;
import dev.resilience.rules.schema.ValueType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

/** Whatever the file holds, the reader gives rules or one-line errors with a place. */
class FuzzTest {
  private static final List<String> PIECES =
      List.of(
          "",
          " ",
          "\t",
          "\n",
          "\r",
          "*",
          "**",
          "&a ",
          "*remote",
          "<<: ",
          "!",
          "!!",
          "%",
          "? ",
          ": ",
          "- ",
          "---\n",
          "[",
          "]",
          "{",
          "}",
          "(",
          ")",
          "<",
          ">",
          "|",
          ",",
          ".",
          "#",
          "::",
          "/",
          "@",
          "'",
          "\"",
          "\"\\U99999999\"",
          "\"\\x",
          "$",
          "${",
          "${A:",
          "~",
          "null",
          "true",
          "false",
          "{}",
          "[]",
          "0",
          "-1",
          "0.5",
          "1e999999999",
          "99999999999999999999",
          "5",
          "s",
          "ms",
          "PT",
          "xx",
          "MB",
          "a",
          "a.B",
          "GET ",
          "https://",
          "jdbc:",
          "\0",
          "\u00a0",
          "\u00e9",
          "\uD83D\uDE00");

  private static void assertReadsOrExplains(byte[] content) {
    try {
      for (Rule rule : RulesReader.read("rules.yml", content, Path.of("")).rules) {
        assertThat(rule.effective()).containsKey("mode");
      }
    } catch (InvalidRulesException e) {
      assertThat(e.problems())
          .isNotEmpty()
          .allMatch(p -> p.toString().matches("rules\\.yml(:\\d+:\\d+:|: the file) .+"))
          .noneMatch(p -> p.message.contains("For input string") || p.message.endsWith(": null"));
    }
  }

  @Property(seed = "1", tries = 3000)
  void anyValueOfAnyKey(
      @ForAll("slots") String slot, @ForAll("noise") String noise, @ForAll boolean quoted) {
    assertReadsOrExplains(
        slot.replace("VALUE", quoted ? "'" + noise.replace("'", "''") + "'" : noise)
            .getBytes(StandardCharsets.UTF_8));
  }

  @Property(seed = "2", tries = 2000)
  void anySelector(@ForAll("noise") String noise) {
    for (String selector : List.of("http", "jdbc", "grpc", "inbound", "method")) {
      assertReadsOrExplains(
          Samples.fileWith(selector + ": '" + noise.replace("'", "''") + "'")
              .getBytes(StandardCharsets.UTF_8));
    }
  }

  @Property(seed = "3", tries = 1000)
  void anyEditOfAValidFile(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    StringBuilder text = new StringBuilder(Samples.everything());
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(text.length());
      int end =
          random.nextBoolean() ? at + random.nextInt(4) : Math.max(at, text.indexOf("\n", at));
      text.replace(at, end, PIECES.get(random.nextInt(PIECES.size())));
    }
    assertReadsOrExplains(text.toString().getBytes(StandardCharsets.UTF_8));
  }

  @Property(seed = "4", tries = 500)
  void anyBytes(@ForAll byte[] content) {
    assertReadsOrExplains(content);
  }

  @Test
  void aFileCutOffAnywhere() throws IOException {
    byte[] whole = Samples.everything().getBytes(StandardCharsets.UTF_8);
    for (int length = 0; length < whole.length; length++) {
      assertReadsOrExplains(Arrays.copyOf(whole, length));
    }
  }

  @Property(seed = "5", tries = 300)
  void aPrintedDurationReadsBackTheSame(@ForAll long seed) throws Exception {
    Duration duration = Duration.ofMillis(1 + Math.floorMod(seed, Duration.ofDays(365).toMillis()));
    assertThat(Samples.rule("http: a, timeout: " + Spelling.of(duration)).timeout)
        .isEqualTo(duration);
    assertThat(Samples.rule("http: a, timeout: " + duration).timeout).isEqualTo(duration);
  }

  @Provide
  Arbitrary<String> noise() {
    return Arbitraries.of(PIECES).list().ofMaxSize(5).map(pieces -> String.join("", pieces));
  }

  @Provide
  Arbitrary<String> slots() {
    List<String> slots = new ArrayList<>();
    for (String selector :
        List.of("http: POST a", "jdbc: a", "grpc: a", "inbound: /a", "method: a.B.c")) {
      addSlots(slots, Samples.fileWith(selector + ", VALUE"), RuleKeys.KEYS);
    }
    addSlots(slots, "{rules: [], policies: {p: {VALUE}}}", PolicyKeys.KEYS);
    addSlots(slots, "{rules: [], VALUE}", FileKeys.KEYS);
    return Arbitraries.of(slots);
  }

  private static void addSlots(List<String> slots, String around, Section keys) {
    for (Setting<?> setting : keys.settings()) {
      slots.add(around.replace("VALUE", setting.name + ": VALUE"));
      if (setting.type == ValueType.SECTION) {
        addSlots(slots, around.replace("VALUE", setting.name + ": {VALUE}"), setting.keys());
      }
    }
  }
}
