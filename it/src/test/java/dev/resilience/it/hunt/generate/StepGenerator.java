package dev.resilience.it.hunt.generate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import legacy.hunt.model.Area;
import legacy.hunt.model.Kind;
import legacy.hunt.model.Setup;
import legacy.hunt.model.Shape;
import legacy.hunt.model.Step;

/** Generates the tree of steps, without faults. */
final class StepGenerator {
  /** How often each kind of step that has a body is drawn, where it is allowed. */
  private static final Map<Kind, Integer> OUTER =
      new EnumMap<>(
          Map.of(
              Kind.CALL, 11,
              Kind.TRANSACTION, 12,
              Kind.SESSION_LOCK, 5,
              Kind.INITIALIZE, 4,
              Kind.MUTEX, 2,
              Kind.FORK, 2,
              Kind.CATCH, 2));

  /** The same for the steps that have none. */
  private static final Map<Kind, Integer> INNER =
      new EnumMap<>(
          Map.of(
              Kind.WORK, 3,
              Kind.STUBBORN_WORK, 4,
              Kind.FILE_WRITE, 4,
              Kind.SELECT, 3,
              Kind.INSERT, 3,
              Kind.UPSERT, 3,
              Kind.GET, 4,
              Kind.POST, 3,
              Kind.KEYED_POST, 2,
              Kind.PUT, 4));

  private static final Map<Kind, Integer> CLEAN_UP =
      new EnumMap<>(Map.of(Kind.CLOSE, 1, Kind.UPSERT, 1, Kind.KEYED_POST, 1));

  private static final Map<Kind, Integer> OF_STORE =
      new EnumMap<>(Map.of(Kind.STORE, 3, Kind.READ_BACK, 1));

  /** How often a step at each depth has a body. */
  private static final List<Integer> NESTING_PERCENT = List.of(75, 40, 15, 10, 0);

  private static final int SEND_PERCENT = 35;
  private static final int STORE_PERCENT = 60;

  private final Dice dice;
  private final Setup setup;
  private final Place top;

  /** The services whose bodies are kept safe to repeat, so that their rules can have a retry. */
  private final List<Boolean> repeatable;

  private int lastId;

  StepGenerator(Dice dice, Setup setup, Set<Kind> kinds) {
    this.dice = dice;
    this.setup = setup;
    top = new Place(0, kinds, false);
    repeatable = setup.services.stream().map(shape -> dice.chance(55)).toList();
  }

  List<Step> roots(int workers) {
    List<Step> roots = new ArrayList<>();
    if (top.allowed().contains(Kind.SEND)) {
      roots.add(new Step(++lastId, Kind.LISTENER, 0, body(top.inside(Kind.LISTENER))));
    }
    for (int user = 0; user < workers; user++) {
      List<Step> jobs = new ArrayList<>();
      int id = ++lastId;
      if (top.allowed().contains(Kind.LOCK_ROW) && workers > 1 && user < 2) {
        jobs.add(transfer(user, 1 - user));
      }
      Stream.generate(() -> step(top)).limit(dice.between(2, 3)).forEach(jobs::add);
      roots.add(new Step(id, Kind.WORKER, user, jobs));
    }
    return roots;
  }

  /** Two workers that each transfer to the other's account deadlock. */
  private Step transfer(int from, int to) {
    int id = ++lastId;
    Place inside = top.inside(Kind.TRANSACTION);
    List<Step> body = new ArrayList<>(List.of(step(inside), leaf(Kind.LOCK_ROW, from)));
    body.add(leaf(Kind.MEET, 0));
    int service = anyService();
    body.add(
        setup.services.get(service).runsOnCallersThread()
            ? new Step(++lastId, Kind.CALL, service, List.of(leaf(Kind.LOCK_ROW, to)))
            : leaf(Kind.LOCK_ROW, to));
    body.add(step(inside));
    return new Step(id, Kind.TRANSACTION, 0, body);
  }

  private List<Step> body(Place place) {
    List<Step> body = new ArrayList<>();
    Stream.generate(() -> step(place)).limit(dice.oneOf(1, 2, 2, 3)).forEach(body::add);
    if (place.allowed().contains(Kind.FINALLY) && dice.chance(20)) {
      body.add(new Step(++lastId, Kind.FINALLY, 0, List.of(leaf(draw(CLEAN_UP, place)))));
    }
    return body;
  }

  private Step step(Place place) {
    if (dice.chance(NESTING_PERCENT.get(place.depth()))) {
      Kind kind = draw(OUTER, place);
      return kind == Kind.CALL
          ? call(place)
          : new Step(++lastId, kind, 0, body(place.inside(kind)));
    }
    if (place.allowed().contains(Kind.SEND) && dice.chance(SEND_PERCENT)) {
      return leaf(Kind.SEND);
    }
    if (place.allowed().contains(Kind.READ_BACK) && dice.chance(STORE_PERCENT)) {
      return leaf(draw(OF_STORE, place));
    }
    boolean usesItsConnection =
        place.holdsConnection() && place.allowed().contains(Kind.SELECT) && dice.chance(50);
    return leaf(
        draw(INNER, usesItsConnection ? place.without(kind -> kind.area != Area.SQL) : place));
  }

  private Step call(Place place) {
    int service = anyService();
    Shape shape = setup.services.get(service);
    if (shape == Shape.PERIODIC && place.depth() > 0) {
      return leaf(Kind.WORK);
    }
    Place inside = place.inside(Kind.CALL);
    if (!shape.runsOnCallersThread()) {
      inside = inside.onAnotherThread();
    }
    if (repeatable.get(service) || shape == Shape.PERIODIC) {
      inside = inside.repeated();
    }
    return new Step(++lastId, Kind.CALL, service, body(inside));
  }

  private Step leaf(Kind kind) {
    int number =
        switch (kind) {
          case CLOSE -> anyService();
          case GET -> dice.oneOf(0, 0, 1);
          case SELECT, INSERT, UPSERT -> dice.oneOf(0, 0, 1, 1, 2, 3);
          default -> 0;
        };
    return leaf(kind, number);
  }

  private Step leaf(Kind kind, int number) {
    return new Step(++lastId, kind, number, List.of());
  }

  private int anyService() {
    return dice.between(0, setup.services.size() - 1);
  }

  private Kind draw(Map<Kind, Integer> weights, Place place) {
    return dice.oneOf(
        weights.keySet().stream()
            .filter(place.allowed()::contains)
            .flatMap(kind -> Collections.nCopies(weights.get(kind), kind).stream())
            .toList());
  }
}
