package dev.resilience.it.hunt.generate;

import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;
import legacy.hunt.model.Area;
import legacy.hunt.model.Kind;

/**
 * Where a step is being generated, and what may stand there if the application is to be correct by
 * itself. Each kind of step takes some kinds away from its body.
 */
record Place(int depth, Set<Kind> allowed, boolean holdsConnection) {

  /** The place inside a step of this kind. */
  Place inside(Kind outer) {
    Place inner = new Place(depth + 1, allowed, holdsConnection);
    return switch (outer) {
      // Locks are taken in one order: the mutex, a connection, the session lock, rows.
      case MUTEX -> inner.without(kind -> kind == Kind.MUTEX);
      case SESSION_LOCK -> inner.holdingConnection();
      case TRANSACTION -> inner.holdingConnection().without(kind -> kind == Kind.TRANSACTION);
      case FORK -> inner.onAnotherThread();
      // A transaction that goes on after a failed write would be half made by its own fault.
      case CATCH -> holdsConnection ? inner.without(Kind::writes) : inner;
      case INITIALIZE ->
          inner.without(
              kind -> !Set.of(Kind.WORK, Kind.GET, Kind.SELECT, Kind.CALL).contains(kind));
      // A class that has failed to load would fail each later delivery too.
      case LISTENER -> inner.repeated().without(kind -> kind == Kind.INITIALIZE);
      default -> inner;
    };
  }

  /** A thread that waits for another, which needs a second connection, could drain the pool. */
  Place onAnotherThread() {
    return holdsConnection ? without(kind -> kind.area == Area.SQL) : this;
  }

  Place repeated() {
    return without(kind -> !kind.isSafeToRepeat());
  }

  private Place holdingConnection() {
    return new Place(depth, allowed, true)
        .without(kind -> kind == Kind.MUTEX || kind == Kind.SESSION_LOCK);
  }

  Place without(Predicate<Kind> forbidden) {
    Set<Kind> rest = EnumSet.copyOf(allowed);
    rest.removeIf(forbidden);
    return new Place(depth, rest, holdsConnection);
  }
}
