package dev.resilience.it.hunt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.hunt.generate.Cuts;
import dev.resilience.it.hunt.generate.Disturbance;
import dev.resilience.it.hunt.generate.Listing;
import dev.resilience.it.hunt.generate.Rule;
import dev.resilience.it.hunt.generate.Scenario;
import dev.resilience.it.hunt.generate.Strictness;
import dev.resilience.it.hunt.run.KnownKeys;
import dev.resilience.it.hunt.run.Rig;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import legacy.hunt.model.Area;
import legacy.hunt.model.Fault;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Shape;
import legacy.hunt.model.Step;
import legacy.hunt.model.Store;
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
    rig = new Rig(HuntOptions.JVMS);
  }

  @AfterAll
  static void stop() throws Exception {
    System.setProperty(JAR_PROPERTY, BUILT_JAR);
    if (rig != null) {
      rig.close();
    }
  }

  @Test
  void theAgentBreaksNoInvariant() throws Exception {
    Hunt hunt = new Hunt("with the agent", rig.folder());
    hunt.run(HuntOptions.batches(HuntOptions.SCENARIOS, keys), HuntOptions.JVMS, rig::run);
    System.out.println("scenarios in which each thing happened:\n" + hunt.tally);
    System.out.println("keys that the jar lacks: " + keys.unknown());
    List<String> troubles = rig.finish();
    troubles.forEach(System.out::println);

    for (Finding finding : hunt.findings()) {
      System.out.println(new Shrinker(rig).shrink(finding, HuntOptions.SHRINKING));
    }
    assertThat(Stream.concat(hunt.breaches().stream(), troubles.stream())).isEmpty();
    if (HuntOptions.SEEDS.isEmpty()
        && HuntOptions.JAR == null
        && HuntOptions.SCENARIOS >= HuntOptions.FIXED_SCENARIOS) {
      assertThatAllWasCovered(hunt.tally);
    }
  }

  @Test
  void withoutTheAgentTheJudgeFindsNoBreach() throws Exception {
    Hunt hunt = new Hunt("without the agent", rig.folder());
    hunt.run(
        HuntOptions.batches(HuntOptions.CONTROLS, keys), HuntOptions.JVMS, rig::runWithoutAgent);

    hunt.findings().forEach(System.out::println);
    assertThat(hunt.breaches()).isEmpty();
  }

  @Test
  void aFalseDeclarationIsFoundAndShrunkToAFewSteps() throws Exception {
    Map<String, String> retry = Map.of("retry.idempotent", "true", "retry.waitDuration", "1ms");
    Rule lie = new Rule("web", "http: \"<host0>\"", retry, Map.of());
    List<Scenario> scenarios =
        undisturbedScenarios()
            .filter(each -> each.strictness() == Strictness.TIGHT)
            .filter(each -> each.steps().anyMatch(HuntIT::isPostThatIsStoredButFails))
            .map(each -> each.withRules(List.of(lie)))
            .toList();

    Finding found = find("no write takes effect twice", scenarios);
    Scenario shrunk = new Shrinker(rig).shrink(found, Duration.ofMinutes(10)).verdict().scenario();

    assertThat(shrunk.steps().count()).isLessThanOrEqualTo(5);
    assertThat(shrunk.rules()).hasSize(1);
    Scenario repeated = Scenario.of(shrunk.seed()).withRules(List.of(lie));
    assertThat(Listing.of(Cuts.apply(repeated, shrunk.cuts()))).isEqualTo(Listing.of(shrunk));
  }

  @Test
  void aRuleThatChangesCallsDoesNotPassForAShadowRule() throws Exception {
    Rule rejecting = new Rule("web", "http: \"<host0>\"", Map.of("mode", "forcedOpen"), Map.of());
    List<Scenario> scenarios =
        undisturbedScenarios()
            .filter(each -> each.strictness() == Strictness.SHADOW && each.uses(Area.HTTP))
            .limit(5)
            .map(each -> each.withRules(List.of(rejecting)))
            .toList();

    Finding found = find("shadow mode and unreached limits change nothing", scenarios);

    assertThat(found.toString()).contains("but without the agent", "-Dhunt.seed=");
  }

  private static boolean isPostThatIsStoredButFails(Step step) {
    return step.kind == Kind.POST && step.fault == Fault.LOST_ANSWER;
  }

  private static Stream<Scenario> undisturbedScenarios() {
    return LongStream.range(0, 10 * Disturbance.BLOCK)
        .mapToObj(Scenario::of)
        .filter(each -> each.disturbance() == Disturbance.NONE && !each.uses(Area.STORE));
  }

  private static Finding find(String invariant, List<Scenario> scenarios) throws Exception {
    return rig.run(scenarios).stream()
        .flatMap(run -> run.breaches().stream().map(breach -> new Finding(breach.invariant(), run)))
        .filter(finding -> finding.invariant().name().equals(invariant))
        .min(Comparator.comparingLong(finding -> Shrinker.size(finding.verdict().scenario())))
        .orElseThrow(() -> new AssertionError("no run broke this: " + invariant));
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
            "faults", Fault.values(),
            "while running", Disturbance.values());
    everything.forEach(
        (heading, values) ->
            assertThat(tally.namesUnder(heading))
                .containsAll(
                    Stream.of(values)
                        .map(Enum::name)
                        .filter(name -> !name.equals("NONE"))
                        .toList()));
    assertThat(tally.namesUnder("stores"))
        .containsAll(Stream.of(Store.values()).filter(HuntOptions::uses).map(Enum::name).toList());
    assertThat(tally.namesUnder("faults")).contains("DEADLOCK");
    assertThat(tally.namesUnder("the agent"))
        .contains("rejected", "stopped", "fell back", "queued");
  }
}
