package dev.resilience.rules.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.rules.read.RulesReader;
import dev.resilience.rules.schema.BreakerKeys;
import dev.resilience.rules.schema.BulkheadKeys;
import dev.resilience.rules.schema.RateLimiterKeys;
import dev.resilience.rules.schema.RetryKeys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportFuzzTest {
  private static final int RUNS = Imports.RUNS;
  private static final String[] NAMES = {
    "a",
    "A",
    "a-2",
    "a-pool",
    "default",
    "[x.y]",
    "false",
    "NULL",
    "<<",
    "~",
    "${x}",
    "$${",
    "[]",
    "\\n",
    "\\ud800",
    "\\uffff",
    "\\u2028",
    "\\u00a0",
    "\\ ",
    "\"",
    "'",
    "n".repeat(300)
  };
  private static final String[] COUNTS = {
    "0", "1", "7", "101", "1500", "2147483647", "999999999999999999"
  };
  private static final String[] TIMES = {
    "0", "1ns", "999us", "1500us", "7", "10s", "400d", "99999999999d"
  };
  private static final String[] NUMBERS = {"0", "0.001", "0.5", "1", "2.5", "100", "1000"};

  @TempDir Path folder;

  @Test
  void anyWellTypedSettingsGiveRulesThatTheReaderAccepts() throws Exception {
    List<String> keys = new ArrayList<>();
    Map.of(
            "circuitbreaker",
            BreakerKeys.KEYS,
            "retry",
            RetryKeys.KEYS,
            "ratelimiter",
            RateLimiterKeys.KEYS,
            "bulkhead",
            BulkheadKeys.KEYS,
            "threadpoolbulkhead",
            BulkheadKeys.KEYS)
        .forEach(
            (aspect, section) ->
                section
                    .settings()
                    .forEach(
                        setting -> {
                          for (String group : List.of("instances", "configs")) {
                            keys.add(
                                "resilience4j."
                                    + aspect
                                    + "."
                                    + group
                                    + ".%s."
                                    + setting.name
                                    + " "
                                    + setting.type);
                          }
                        }));
    for (String key :
        List.of(
            "circuitBreaker.requestVolumeThreshold",
            "circuitBreaker.errorThresholdPercentage",
            "circuitBreaker.sleepWindowInMilliseconds",
            "metrics.rollingStats.timeInMilliseconds",
            "execution.isolation.thread.timeoutInMilliseconds",
            "threadPoolKeyOverride")) {
      keys.add("hystrix.command.%s." + key + " COUNT");
    }
    for (String key :
        List.of(
            "coreSize COUNT",
            "maximumSize COUNT",
            "maxQueueSize COUNT",
            "queueSizeRejectionThreshold COUNT",
            "keepAliveTimeMinutes COUNT",
            "allowMaximumSizeToDivergeFromCoreSize BOOLEAN")) {
      keys.add("hystrix.threadpool.%s." + key);
    }
    keys.add("resilience4j.timelimiter.instances.%s.timeoutDuration DURATION");
    Collections.sort(keys);
    for (int seed = 0; seed < RUNS / 5; seed++) {
      Random random = new Random(seed);
      String[] names = {"default", Imports.pick(random, NAMES), Imports.pick(random, NAMES)};
      StringBuilder source = new StringBuilder("resilience4j.retry.instances.a=\n");
      for (int line = random.nextInt(150); line > 0; line--) {
        String[] key = keys.get(random.nextInt(keys.size())).split(" ", -1);
        String value =
            switch (key[1]) {
              case "COUNT" -> Imports.pick(random, COUNTS);
              case "DURATION" -> Imports.pick(random, TIMES);
              case "NUMBER", "PERCENT" -> Imports.pick(random, NUMBERS);
              case "BOOLEAN" -> Imports.pick(random, "true", "true", "off");
              case "CLASS" -> Imports.pick(random, "", "null", "a.B$C, \u00e9.D");
              default -> "time-based";
            };
        source
            .append(key[0].formatted(Imports.pick(random, names)))
            .append('=')
            .append(value)
            .append('\n');
      }
      String text = Imports.text(folder.resolve("seed" + seed + ".properties"), source.toString());
      assertThat(RulesReader.parse(text).warnings)
          .allMatch(warning -> warning.message.contains("cannot see a hang"));
      assertThat(text.chars().allMatch(c -> c == '\n' || (c >= ' ' && c <= '~'))).isTrue();
    }
  }

  @Test
  void aDamagedFileIsImportedOrRefusedInOneLine() throws Exception {
    String[] damage = {
      "",
      "\n",
      " ",
      "\t",
      ":",
      ": ",
      "- ",
      "[",
      "]",
      "{",
      "}",
      "${",
      "*shared",
      "&shared ",
      "<<: ",
      "!!",
      "!",
      "\\",
      "\\u",
      "\"",
      "\"\\U99999999",
      "'",
      "? ",
      "|",
      "%",
      ".",
      "=",
      ",",
      "---\n",
      "9999999999",
      "\u0085",
      "\u00a0",
      "\ufeff"
    };
    int imported = 0;
    for (int seed = 0; seed < RUNS; seed++) {
      Random random = new Random(seed);
      StringBuilder source = new StringBuilder(seed % 2 == 0 ? Imports.YAML : Imports.PROPERTIES);
      for (int cut = random.nextInt(4); cut >= 0; cut--) {
        int at = random.nextInt(source.length());
        source.replace(at, at + random.nextInt(6), Imports.pick(random, damage));
      }
      try {
        RulesReader.parse(
            Imports.text(
                folder.resolve(seed % 2 == 0 ? "a.yml" : "a.properties"),
                source.toString(),
                "prod"));
        imported++;
      } catch (ImportException e) {
        assertThat(e.getMessage())
            .as("seed %d", seed)
            .startsWith("a.")
            .doesNotContain("\n", "would refuse");
      }
    }
    assertThat(imported).isBetween(RUNS / 4, RUNS - RUNS / 10);
  }
}
