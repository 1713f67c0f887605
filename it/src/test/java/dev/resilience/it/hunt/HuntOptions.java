package dev.resilience.it.hunt;

import dev.resilience.it.hunt.generate.Cuts;
import dev.resilience.it.hunt.generate.Disturbance;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.run.KnownKeys;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system properties that steer a hunt. docs/hunt.md has a table of them. */
final class HuntOptions {
  /** Four blocks of seeds have each disturbance once. */
  static final int FIXED_SCENARIOS = 4 * Disturbance.BLOCK;

  static final int SCENARIOS = Integer.getInteger("hunt.scenarios", FIXED_SCENARIOS);
  static final long FIRST_SEED = Long.getLong("hunt.from", 0);
  static final int CONTROLS = Integer.getInteger("hunt.controls", Disturbance.BLOCK);
  static final Duration SHRINKING = Duration.ofSeconds(Integer.getInteger("hunt.shrink", 60));
  static final @Nullable Long SEED = Long.getLong("hunt.seed");
  static final @Nullable String JAR = System.getProperty("hunt.jar");

  private static final String CUTS = System.getProperty("hunt.cuts", "");

  /** Timing differs from run to run, so one seed is repeated as this many runs side by side. */
  private static final int COPIES = 40;

  private HuntOptions() {}

  /** So many scenarios in batches that share a disturbance, or one seed's copies. */
  static Stream<List<Scenario>> batches(int count, KnownKeys keys) {
    if (SEED != null) {
      Scenario scenario = keys.fit(Scenario.of(SEED));
      for (String cut : CUTS.isEmpty() ? new String[0] : CUTS.split(",", -1)) {
        scenario = Cuts.apply(scenario, cut);
      }
      return Stream.of(Collections.nCopies(COPIES, scenario));
    }
    long end = FIRST_SEED + count;
    return Stream.iterate(FIRST_SEED, from -> from < end, HuntOptions::nextBlock)
        .map(
            from ->
                LongStream.range(from, Math.min(nextBlock(from), end))
                    .mapToObj(Scenario::of)
                    .map(keys::fit)
                    .toList());
  }

  private static long nextBlock(long seed) {
    return (seed / Disturbance.BLOCK + 1) * Disturbance.BLOCK;
  }
}
