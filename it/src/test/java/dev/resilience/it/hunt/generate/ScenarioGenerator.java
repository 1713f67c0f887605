package dev.resilience.it.hunt.generate;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Setup.Container;
import legacy.hunt.model.Setup.Database;
import legacy.hunt.model.Setup.Demarcation;
import legacy.hunt.model.Setup.HttpLibrary;
import legacy.hunt.model.Setup.Pool;
import legacy.hunt.model.Shape;
import legacy.hunt.model.Step;
import legacy.hunt.model.Store;

/** Chooses what an application is made of, and has its steps, faults and rules generated. */
final class ScenarioGenerator {
  private static final List<Pool> POOLS_WITHOUT_JTA =
      Stream.of(Pool.values()).filter(pool -> pool != Pool.MANAGED_DBCP).toList();

  /** Several pools may wake no waiting thread when they drop a broken connection. */
  private static final int POOL_WAIT_MILLIS = 2000;

  /** A slow machine must not change the outcome of a scenario whose two runs are compared. */
  private static final int ENDLESS_POOL_WAIT_MILLIS = 3_600_000;

  /** One seed in so many uses a store, and the stores take turns. */
  private static final int STORE_EVERY = 6;

  private static final List<Store> STORES = List.of(Store.values());

  private final long seed;
  private final Dice dice;

  ScenarioGenerator(long seed) {
    this.seed = seed;
    dice = new Dice(seed);
  }

  Scenario generate() {
    Strictness strictness =
        dice.chance(86) ? Strictness.TIGHT : dice.oneOf(Strictness.SHADOW, Strictness.UNREACHED);
    Setup setup = setup(strictness);
    Set<Kind> kinds = kinds(setup, strictness);
    int workers = strictness.changesNothing() ? 1 : dice.oneOf(1, 1, 2, 2, 3);
    List<Step> steps = new StepGenerator(dice, setup, kinds).roots(workers);
    List<Step> roots = new FaultGenerator(dice, setup, kinds, strictness).addTo(steps);
    Scenario scenario = new Scenario(seed, strictness, setup, roots, List.of(), List.of());
    return scenario.withRules(new RuleGenerator(dice, scenario).rules());
  }

  private Setup setup(Strictness strictness) {
    Demarcation demarcation = dice.oneOf(Demarcation.values());
    return new Setup(
        dice.oneOf(Database.values()),
        demarcation == Demarcation.JTA ? Pool.MANAGED_DBCP : dice.oneOf(POOLS_WITHOUT_JTA),
        dice.between(1, 3),
        strictness.changesNothing() ? ENDLESS_POOL_WAIT_MILLIS : POOL_WAIT_MILLIS,
        demarcation,
        dice.oneOf(HttpLibrary.values()),
        dice.oneOf(Container.values()),
        STORES.get((int) (seed / STORE_EVERY % STORES.size())),
        Stream.generate(() -> dice.oneOf(Shape.values())).limit(dice.between(1, 3)).toList());
  }

  /** Each application has only some kinds of step, so that those few meet each other often. */
  private Set<Kind> kinds(Setup setup, Strictness strictness) {
    Set<Kind> kinds = EnumSet.of(Kind.CALL, Kind.WORK, Kind.CATCH, Kind.FINALLY, Kind.CLOSE);
    if (dice.chance(60)) {
      kinds.addAll(List.of(Kind.TRANSACTION, Kind.SELECT, Kind.INSERT, Kind.UPSERT));
      maybeAdd(kinds, setup.database == Database.H2 ? 0 : 35, Kind.SESSION_LOCK);
      maybeAdd(kinds, setup.poolSize == 1 ? 0 : 35, Kind.LOCK_ROW);
    }
    if (dice.chance(kinds.contains(Kind.SELECT) ? 35 : 85)) {
      kinds.addAll(List.of(Kind.GET, Kind.KEYED_POST));
      maybeAdd(kinds, 60, Kind.POST);
      maybeAdd(kinds, 60, Kind.PUT);
    }
    maybeAdd(kinds, strictness.changesNothing() ? 0 : 8, Kind.SEND);
    if (seed % STORE_EVERY == STORE_EVERY - 1) {
      kinds.addAll(List.of(Kind.STORE, Kind.READ_BACK));
    }
    maybeAdd(kinds, 15, Kind.FILE_WRITE, Kind.STUBBORN_WORK);
    maybeAdd(kinds, 15, Kind.INITIALIZE);
    maybeAdd(kinds, 20, Kind.MUTEX);
    maybeAdd(kinds, 30, Kind.FORK);
    return kinds;
  }

  private void maybeAdd(Set<Kind> kinds, int percent, Kind... more) {
    if (dice.chance(percent)) {
      kinds.addAll(List.of(more));
    }
  }
}
