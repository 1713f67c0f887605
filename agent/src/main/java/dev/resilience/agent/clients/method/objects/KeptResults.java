package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.weave.Fields;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Searches for a method's result where the application may keep it for other callers: in fields,
 * references and the values of maps. Lists, sets, queues and object pools are left out, since they
 * track open things that still have to be closed.
 */
final class KeptResults extends ObjectWalk {
  /** A future in one of Guava's caches has its value nine levels below the cache's owner. */
  private static final int MAX_LEVELS = 12;

  private static final int MAX_OBJECTS = 20_000;

  /** The objects down to this level also have the statics of their classes searched. */
  private static final int LEVELS_WITH_STATICS = 2;

  private final Object result;
  private final @Nullable Object future;
  private boolean found;

  /** Whether the search has met another object of the result's class. */
  private boolean foundAlike;

  private KeptResults(Object result, @Nullable Object future) {
    this.result = result;
    this.future = future;
  }

  /**
   * Whether the result, or the future that gave it, can be reached from the receiver, from the
   * classes that the declaring one uses, or from the current thread's thread locals.
   */
  static boolean include(
      Class<?> declaring, @Nullable Object receiver, Object result, @Nullable Object future) {
    KeptResults search = new KeptResults(result, future);
    try {
      if (receiver != null) {
        search.open(receiver);
      }
      search.reachStatics(declaring);
      LoadedClasses.usedBy(declaring).forEach(search::reachStatics);
      search.reach(Fields.read(Thread.currentThread(), "threadLocals"));
      search.walk(MAX_LEVELS);
      // A cache of such results that is too large to search may hold this one too.
      return search.found || (search.isOver() && search.foundAlike);
    } catch (Throwable unreadable) {
      return true; // Closing what others use would be worse than a leak.
    }
  }

  @Override
  boolean visit(@Nullable Object value) {
    if (value == null || isPlain(value)) {
      return false;
    }
    found |= value == result || value == future;
    foundAlike |= value.getClass() == result.getClass();
    return !livesAnyway(value) && !onlyTracks(value) && isNew(value);
  }

  /** The agent's own objects hold the result too, while its call is under way. */
  private static boolean onlyTracks(Object value) {
    String name = value.getClass().getName();
    return (value instanceof Collection && !isFixed(value))
        || value instanceof PhantomReference
        || name.startsWith("dev.resilience.agent.")
        || name.indexOf("Pool", name.lastIndexOf('.')) >= 0;
  }

  /** A collection that cannot grow tracks nothing, so the application shares what is in it. */
  private static boolean isFixed(Object collection) {
    String name = collection.getClass().getName();
    return name.startsWith("java.util.ImmutableCollections$")
        || name.startsWith("java.util.Collections$Singleton")
        || name.equals("java.util.Arrays$ArrayList")
        || (name.startsWith("com.google.common.collect.") && name.contains("Immutable"));
  }

  @Override
  void open(Object object) {
    Class<?> type = object.getClass();
    if (object instanceof Object[]) {
      reachElements((Object[]) object);
    } else if (object instanceof Collection && isFixed(object)) {
      reachElements(((Collection<?>) object).toArray());
    } else if (object instanceof Map && ClassFields.isJdk(type)) {
      for (Iterator<?> each = ((Map<?, ?>) object).values().iterator();
          each.hasNext() && !isOver(); ) {
        reach(each.next());
      }
    } else {
      reach(object instanceof Reference ? ((Reference<?>) object).get() : null);
      reachFields(object, ClassFields.of(type).references);
      if (level <= LEVELS_WITH_STATICS && isNew(type)) {
        reachStatics(type);
      }
    }
  }

  @Override
  boolean isOver() {
    return found || seen.size() > MAX_OBJECTS;
  }
}
