package dev.resilience.it.hunt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.hunt.judge.Invariant;
import dev.resilience.it.hunt.run.KnownKeys;
import dev.resilience.it.hunt.run.Rig;
import dev.resilience.it.hunt.run.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Shape;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Hunts for harm in fixed seeds, or in as many as its options ask for. See docs/hunt.md. */
class HuntIT {
  private static final String JAR_PROPERTY = "it.agent";
  private static final String BUILT_JAR = System.getProperty(JAR_PROPERTY);

  private static KnownKeys keys;
  private static @Nullable Rig rig;

  @BeforeAll
  static void start() throws Exception {
    if (HuntOptions.JAR != null) {
      System.setProperty(JAR_PROPERTY, HuntOptions.JAR);
    }
    keys = new KnownKeys();
    rig = new Rig();
  }

  @AfterAll
  static void stop() throws SQLException {
    System.setProperty(JAR_PROPERTY, BUILT_JAR);
    if (rig != null) {
      rig.close();
    }
  }

  @Test
  void withoutTheAgentTheJudgeFindsNoBreach() throws Exception {
    Hunt hunt = hunt("without the agent", HuntOptions.CONTROLS, rig::runWithoutAgent);

    hunt.smallestFailures().forEach((broken, run) -> System.out.println(new Finding(broken, run)));
    assertThat(hunt.breaches()).isEmpty();
  }

  @Test
  void theAgentBreaksNoInvariant() throws Exception {
    Hunt hunt = hunt("with the agent", HuntOptions.SCENARIOS, rig::run);
    System.out.println("scenarios in which each thing happened:\n" + hunt.tally);
    System.out.println("keys that the jar lacks: " + keys.unknown());

    for (Map.Entry<Invariant, Verdict> each : hunt.smallestFailures().entrySet()) {
      Verdict shrunk =
          new Shrinker(rig, each.getKey()).shrink(each.getValue(), HuntOptions.SHRINKING);
      System.out.println(new Finding(each.getKey(), shrunk));
    }
    assertThat(Stream.concat(hunt.breaches().stream(), rig.finish().stream())).isEmpty();
    if (HuntOptions.SEED == null && HuntOptions.SCENARIOS >= HuntOptions.FIXED_SCENARIOS) {
      assertThatAllWasCovered(hunt.tally);
    }
  }

  private static Hunt hunt(String title, int count, Hunt.Runner runner) throws Exception {
    Hunt hunt = new Hunt();
    Path evidence = rig.folder().resolve("breaches-" + title.replace(' ', '-') + ".txt");
    for (var batches = HuntOptions.batches(count, keys).iterator(); batches.hasNext(); ) {
      hunt.run(batches.next(), runner);
      System.out.println(title + ": " + hunt.progress());
      Files.write(evidence, hunt.evidence());
    }
    hunt.breaches().forEach(System.out::println);
    System.out.println("the evidence and the agent's log are in " + rig.folder());
    return hunt;
  }

  private static void assertThatAllWasCovered(Tally tally) {
    Map<String, Enum<?>[]> everything =
        Map.of(
            "steps", Kind.values(),
            "databases", Setup.Database.values(),
            "pools", Setup.Pool.values(),
            "transactions", Setup.Demarcation.values(),
            "HTTP reads", Setup.HttpLibrary.values(),
            "HTTP writes", Setup.HttpLibrary.values(),
            "listeners", Setup.Container.values(),
            "methods", Shape.values(),
            "faults", Fault.values());
    everything.forEach(
        (heading, values) ->
            assertThat(tally.namesUnder(heading))
                .containsAll(
                    Stream.of(values).filter(each -> each != Fault.NONE).map(Enum::name).toList()));
    assertThat(tally.namesUnder("faults")).contains("DEADLOCK");
    assertThat(tally.namesUnder("the agent"))
        .contains("rejected", "stopped", "fell back", "queued");
  }
}
