package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.weave.Fields;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Searches for a method's result where the application may keep it for other callers: in fields,
 * references, maps and collections. Object pools are left out, and so are the collections that
 * {@link TrackingCollections only track} what is open.
 */
final class KeptResults extends ObjectWalk {
  /** A future in one of Guava's caches has its value nine levels below the cache's owner. */
  private static final int MAX_LEVELS = 12;

  private static final int MAX_LEVELS_BELOW_COLLECTIONS = 6;

  /** Each of the two rounds of a search looks at this many objects at most. */
  private static final int MAX_OBJECTS = 20_000;

  /** The objects down to this level also have the statics of their classes searched. */
  private static final int LEVELS_WITH_STATICS = 2;

  private final Object result;
  private final @Nullable Object future;

  /** The object through which each was reached. A class stands for its statics. */
  private final IdentityHashMap<Object, @Nullable Object> holders = new IdentityHashMap<>();

  /** These are searched in a second round, so that large ones cannot hide a cache. */
  private final List<Object> collections = new ArrayList<>();

  private boolean isSecondRound;
  private int objectsLeft = MAX_OBJECTS;

  /** The object whose contents are being reached. */
  private @Nullable Object holder;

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
      search.reach(Fields.read(Thread.currentThread(), "threadLocals"));
      if (receiver != null) {
        search.isNew(receiver);
        search.open(receiver);
      }
      search.openStatics(declaring);
      LoadedClasses.usedBy(declaring).forEach(search::openStatics);
      search.walk(MAX_LEVELS);
      // A cache of such results that is too large to search may hold this one too.
      return search.found || (search.isOver() && search.foundAlike) || search.findsInCollections();
    } catch (Throwable unreadable) {
      return true; // Closing what others use would be worse than a leak.
    }
  }

  private boolean findsInCollections() {
    isSecondRound = true;
    objectsLeft = MAX_OBJECTS;
    restartFrom(collections);
    walk(MAX_LEVELS_BELOW_COLLECTIONS);
    return found;
  }

  @Override
  boolean visit(@Nullable Object value) {
    if (value == null || isPlain(value)) {
      return false;
    }
    if (value == result || value == future) {
      found |= !isOnlyTracked(value);
      return false;
    }
    foundAlike |= value.getClass() == result.getClass();
    if (livesAnyway(value) || sharesNothing(value) || !isNew(value)) {
      return false;
    }
    holders.put(value, holder);
    if (canGrow(value) && !isSecondRound) {
      collections.add(value);
      return false;
    }
    objectsLeft--;
    return true;
  }

  /** Whether the way from the roots to this value leads through a collection that tracks. */
  private boolean isOnlyTracked(Object value) {
    Object collection = null;
    for (Object each = holder; each != null; each = holders.get(each)) {
      if (canGrow(each)) {
        collection = each;
      } else if (collection != null
          && (each instanceof Class || !ClassFields.isJdk(each.getClass()))) {
        if (TrackingCollections.include(collection, each, value)) {
          return true;
        }
        collection = null;
      }
    }
    return false;
  }

  /** The agent's own objects hold the result too, while its call is under way. */
  private static boolean sharesNothing(Object value) {
    String name = value.getClass().getName();
    return value instanceof PhantomReference
        || name.equals("java.util.WeakHashMap$KeySet")
        || name.startsWith("dev.resilience.agent.")
        || name.indexOf("Pool", name.lastIndexOf('.')) >= 0;
  }

  /** A collection that cannot grow tracks nothing, so the application shares what is in it. */
  private static boolean canGrow(Object value) {
    String name = value.getClass().getName();
    return value instanceof Collection
        && !name.startsWith("java.util.ImmutableCollections$")
        && !name.startsWith("java.util.Collections$Singleton")
        && !name.equals("java.util.Arrays$ArrayList")
        && !(name.startsWith("com.google.common.collect.") && name.contains("Immutable"));
  }

  @Override
  void open(Object object) {
    Class<?> type = object.getClass();
    holder = object;
    if (object instanceof Object[]) {
      reachElements((Object[]) object);
    } else if (object instanceof Map && ClassFields.isJdk(type)) {
      reachAll(((Map<?, ?>) object).values());
      reach(((Map<?, ?>) object).keySet());
    } else if (object instanceof Collection && ClassFields.isJdk(type) && !isWrapper(type)) {
      openCollection((Collection<?>) object);
    } else {
      reach(object instanceof Reference ? ((Reference<?>) object).get() : null);
      reachFields(object, ClassFields.of(type).references);
      if (level <= LEVELS_WITH_STATICS) {
        openStatics(type);
      }
    }
  }

  /** Iterating over a wrapper may run the application's code, such as an ORM's lazy loading. */
  private static boolean isWrapper(Class<?> type) {
    return type.getName().startsWith("java.util.Collections$");
  }

  private void openCollection(Collection<?> collection) {
    try {
      reachAll(collection);
    } catch (ConcurrentModificationException beingChanged) {
      reachFields(collection, ClassFields.of(collection.getClass()).references);
    }
  }

  private void reachAll(Collection<?> values) {
    Iterator<?> each = values.iterator();
    for (int i = 0; i < MAX_OBJECTS && each.hasNext() && !isOver(); i++) {
      reach(each.next());
    }
  }

  private void openStatics(Class<?> type) {
    if (isNew(type)) {
      holder = type;
      reachStatics(type);
    }
  }

  @Override
  boolean isOver() {
    return found || objectsLeft < 0;
  }
}
