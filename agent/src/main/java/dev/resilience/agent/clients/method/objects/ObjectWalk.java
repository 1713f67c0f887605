package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.runtime.StaticInitializers;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A walk through the application's objects. It is breadth first, so that a bound leaves out only
 * what lies far from the roots. It throws an unchecked exception if a container changes meanwhile.
 */
abstract class ObjectWalk {
  /** How many elements of one array or collection {@link #open} reaches. */
  private static final int MAX_ELEMENTS = 2000;

  /** The objects that {@link #isNew} has been asked about. */
  final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(16));

  /** How far from the roots the values lie that are now being reached. */
  int level;

  private final Deque<Object> unopened = new ArrayDeque<>();

  /** Is given each value that the walk reaches, and returns whether to look inside it. */
  abstract boolean visit(@Nullable Object value);

  /** Whether the walk has found what it looks for, or has met its bound. */
  abstract boolean isOver();

  /** Reaches the contents of the JDK's containers, and the fields of all other objects. */
  void open(Object object) {
    Class<?> type = object.getClass();
    if (type.isArray()) {
      for (int i = 0; i < Math.min(MAX_ELEMENTS, Array.getLength(object)); i++) {
        reach(Array.get(object, i));
      }
    } else if (!ClassFields.isJdk(type) && !(object instanceof AtomicReference)) {
      reachFields(object, ClassFields.of(type).outsideJdk);
    } else if (object instanceof Optional) {
      reach(((Optional<?>) object).orElse(null));
    } else if (object instanceof AtomicReference) {
      reach(((AtomicReference<?>) object).get());
      reachFields(object, ClassFields.of(type).outsideJdk);
    } else if (object instanceof Collection) {
      open(((Collection<?>) object).toArray());
    } else if (object instanceof Map) {
      open(((Map<?, ?>) object).keySet().toArray());
      open(((Map<?, ?>) object).values().toArray());
    }
  }

  final void reach(@Nullable Object value) {
    if (visit(value) && value != null) {
      unopened.add(value);
    }
  }

  /** Goes this many levels below the roots, which {@link #reach} has been given. */
  final void walk(int levels) {
    while (level < levels && !unopened.isEmpty() && !isOver()) {
      level++;
      for (int left = unopened.size(); left > 0 && !isOver(); left--) {
        open(unopened.remove());
      }
    }
  }

  /** Begins again from other roots, and forgets what was still to be opened. */
  final void restartFrom(List<Object> roots) {
    level = 0;
    unopened.clear();
    unopened.addAll(roots);
  }

  final void reachElements(Object[] elements) {
    for (int i = 0; i < elements.length && !isOver(); i++) {
      reach(elements[i]);
    }
  }

  final void reachFields(Object owner, List<MethodHandle> getters) {
    for (MethodHandle getter : getters) {
      try {
        reach((Object) getter.invokeExact(owner));
      } catch (Throwable e) {
        throw Causes.unchecked(e);
      }
    }
  }

  /** Reading the statics of a class that is not initialized would run its code, so none are. */
  final void reachStatics(Class<?> type) {
    if (!ClassFields.isJdk(type) && StaticInitializers.isInitialized(type)) {
      reachFields(type, ClassFields.of(type).statics());
    }
  }

  /** Returns true the first time that it is given an object. */
  final boolean isNew(Object object) {
    return seen.add(object);
  }

  /** Whether a value holds no object of interest, so that a search need not count or open it. */
  static boolean isPlain(Object value) {
    Class<?> element = value.getClass().getComponentType();
    return value instanceof String
        || value instanceof Number
        || value instanceof Boolean
        || (element != null && element.isPrimitive());
  }

  /** Whether an object is part of the JVM's own state, from which nearly all can be reached. */
  static boolean livesAnyway(Object object) {
    return object instanceof Class || object instanceof ClassLoader || object instanceof Thread;
  }
}
