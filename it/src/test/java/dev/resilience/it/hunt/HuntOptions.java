package dev.resilience.it.hunt;

import dev.resilience.it.hunt.generate.Cuts;
import dev.resilience.it.hunt.generate.Disturbance;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.run.KnownKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import legacy.hunt.model.Area;
import legacy.hunt.model.Store;
import org.jspecify.annotations.Nullable;

/** The system properties that steer a hunt. docs/hunt.md has a table of them. */
final class HuntOptions {
  /** Four blocks of seeds have each disturbance once. */
  static final int FIXED_SCENARIOS = 4 * Disturbance.BLOCK;

  static final int SCENARIOS = Integer.getInteger("hunt.scenarios", FIXED_SCENARIOS);
  static final int CONTROLS = Integer.getInteger("hunt.controls", Disturbance.BLOCK);

  /** A second JVM works while the first one's batch waits, but costs its own warm-up. */
  static final int JVMS = Integer.getInteger("hunt.jvms", SCENARIOS > FIXED_SCENARIOS ? 2 : 1);

  static final Duration SHRINKING = Duration.ofSeconds(Integer.getInteger("hunt.shrink", 60));
  static final @Nullable String JAR = System.getProperty("hunt.jar");
  static final List<String> SEEDS = list(System.getProperty("hunt.seed"));

  private static final List<String> CUTS = list(System.getProperty("hunt.cuts"));
  private static final long FIRST_SEED = Long.getLong("hunt.from", 0);

  /** Timing differs from run to run, so one seed is repeated as this many runs side by side. */
  private static final int COPIES = 40;

  private HuntOptions() {}

  /** So many scenarios in batches that share a disturbance, or copies of the chosen seeds. */
  static List<Supplier<List<Scenario>>> batches(int count, KnownKeys keys) {
    List<Supplier<List<Scenario>>> batches = new ArrayList<>();
    for (String seed : SEEDS) {
      batches.add(
          () ->
              Collections.nCopies(
                  COPIES, Cuts.apply(keys.fit(Scenario.of(Long.parseLong(seed))), CUTS)));
    }
    long end = SEEDS.isEmpty() ? FIRST_SEED + count : FIRST_SEED;
    for (long from = FIRST_SEED; from < end; from = nextBlock(from)) {
      LongStream seeds = LongStream.range(from, Math.min(nextBlock(from), end));
      batches.add(
          () -> seeds.mapToObj(Scenario::of).filter(HuntOptions::isWanted).map(keys::fit).toList());
    }
    return batches;
  }

  /** An earlier release has no rules for stores, and a short hunt no time for slow servers. */
  private static boolean isWanted(Scenario scenario) {
    return !scenario.uses(Area.STORE) || (JAR == null && uses(scenario.setup().store));
  }

  static boolean uses(Store store) {
    return SCENARIOS > FIXED_SCENARIOS || !store.startsSlowly();
  }

  private static long nextBlock(long seed) {
    return (seed / Disturbance.BLOCK + 1) * Disturbance.BLOCK;
  }

  private static List<String> list(@Nullable String withCommas) {
    return Stream.ofNullable(withCommas).flatMap(text -> Stream.of(text.split(",", -1))).toList();
  }
}
