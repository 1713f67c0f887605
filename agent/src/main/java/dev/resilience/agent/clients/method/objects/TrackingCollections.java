package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.weave.ClassShape;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells a collection that tracks open things from one that shares them. Whoever tracks a thing has
 * to learn of its end: either the thing leads back to the collection and is removed from it, or the
 * collection's owner asks whether it is closed.
 */
final class TrackingCollections extends ObjectWalk {
  /** This is enough for a result whose delegate has a callback that knows the owner. */
  private static final int MAX_LEVELS = 4;

  private static final int MAX_OBJECTS = 2000;

  private static final Pattern REMOVES = Pattern.compile(".*\\.remove\\w*");

  private TrackingCollections() {}

  /**
   * Whether the collection holds the element only until that is closed, or is done.
   *
   * @param owner the object whose field leads to the collection, or the class whose static does
   */
  static boolean include(Object collection, Object owner, Object element) {
    Class<?> ownerType = owner instanceof Class ? (Class<?>) owner : owner.getClass();
    Set<String> calls = new HashSet<>(LoadedClasses.membersUsedBy(ownerType));
    for (ClassShape type : ClassShape.of(element.getClass()).hierarchy()) {
      if (calls.contains(type.name + ".isClosed") || calls.contains(type.name + ".isOpen")) {
        return true;
      }
    }
    calls.addAll(LoadedClasses.membersUsedBy(element.getClass()));
    // A future needs no way back, since a callback can remove it.
    return calls.stream().anyMatch(REMOVES.asPredicate())
        && (element instanceof Future || leadsBack(element, collection, owner));
  }

  private static boolean leadsBack(Object element, Object collection, Object owner) {
    if (owner instanceof Class) {
      String prefix = ((Class<?>) owner).getName() + ".";
      if (LoadedClasses.membersUsedBy(element.getClass()).stream()
          .anyMatch(member -> member.startsWith(prefix))) {
        return true;
      }
    }
    TrackingCollections search = new TrackingCollections();
    search.reach(element);
    search.walk(MAX_LEVELS);
    return search.seen.contains(collection) || search.seen.contains(owner);
  }

  @Override
  boolean visit(@Nullable Object value) {
    return value != null && !isPlain(value) && isNew(value) && !ClassFields.isJdk(value.getClass());
  }

  @Override
  boolean isOver() {
    return seen.size() > MAX_OBJECTS;
  }
}
