package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.runtime.HeapBudget;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how many bytes an object keeps alive, by following its fields. It runs none of the
 * application's code, and it errs on the high side.
 */
public final class Footprint {
  /** The answer for an object that is past the limit. */
  public static final long TOO_LARGE = Long.MAX_VALUE;

  /** Bounds the time that one estimate takes. */
  private static final int MOST_OBJECTS = 100_000;

  /** The search itself takes up to this much for each object that it has seen. */
  private static final int SEARCH_BYTES = 32;

  private static final int HEADER = 16;
  private static final int SLOT = 8;

  /** A shorter string is counted wherever it occurs, which is quicker than remembering it. */
  private static final int SHORT_STRING = 64;

  private static final ClassValue<Layout> LAYOUTS =
      new ClassValue<Layout>() {
        @Override
        protected Layout computeValue(Class<?> type) {
          return Privileged.get(() -> new Layout(type));
        }
      };

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>(16));
  private final Deque<Object> unvisited = new ArrayDeque<>();
  private final long limit;
  private long bytes;

  private Footprint(long limit) {
    this.limit = limit;
  }

  /** Returns {@link #TOO_LARGE} past the limit in bytes, or past 100,000 objects. */
  public static long of(@Nullable Object root, long limit) {
    Footprint search = new Footprint(limit);
    search.reach(root);
    while (!search.unvisited.isEmpty() && search.isWithinLimits()) {
      search.visit(search.unvisited.remove());
    }
    return search.isWithinLimits() ? search.bytes : TOO_LARGE;
  }

  private boolean isWithinLimits() {
    return bytes <= limit && seen.size() <= Math.min(MOST_OBJECTS, limit / SEARCH_BYTES);
  }

  private void reach(@Nullable Object object) {
    if (object == null || livesAnyway(object)) {
      return;
    }
    if (object instanceof String) {
      String text = (String) object;
      bytes += text.length() <= SHORT_STRING || seen.add(text) ? HeapBudget.sizeOf(text) : 0;
    } else if (object instanceof Integer || object instanceof Long || object instanceof Byte) {
      bytes += HEADER + SLOT;
    } else if (seen.add(object)) {
      unvisited.add(object);
    }
  }

  private static boolean livesAnyway(Object object) {
    return object instanceof Class
        || object instanceof Enum
        || object instanceof ClassLoader
        || object instanceof Thread;
  }

  private void visit(Object object) {
    Layout layout = LAYOUTS.get(object.getClass());
    bytes += layout.bytes;
    if (object.getClass().isArray()) {
      bytes += (long) layout.elementBytes * Array.getLength(object);
    }
    if (object instanceof Object[]) {
      Object[] elements = (Object[]) object;
      for (int i = 0; i < elements.length && isWithinLimits(); i++) {
        reach(elements[i]);
      }
    } else if (object instanceof ByteBuffer && ((ByteBuffer) object).isDirect()) {
      bytes += ((ByteBuffer) object).capacity();
    }
    for (MethodHandle getter : layout.references) {
      try {
        reach((Object) getter.invokeExact(object));
      } catch (Error e) {
        throw e;
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** The size of one class's instances, and their fields that refer to other objects. */
  private static final class Layout {
    final List<MethodHandle> references = new ArrayList<>();
    final int elementBytes;
    int bytes = HEADER;

    Layout(Class<?> own) {
      Class<?> element = own.getComponentType();
      elementBytes =
          element == byte.class || element == boolean.class
              ? 1
              : element == char.class || element == short.class
                  ? 2
                  : element == int.class || element == float.class ? 4 : SLOT;
      // A weak or soft reference keeps nothing alive.
      for (Class<?> type = own;
          type != null && !Reference.class.isAssignableFrom(own);
          type = type.getSuperclass()) {
        addFieldsOf(type);
      }
    }

    private void addFieldsOf(Class<?> type) {
      try {
        for (Field field : type.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())) {
            bytes += SLOT;
            if (!field.getType().isPrimitive()) {
              references.add(
                  Access.lookup().unreflectGetter(field).asType(MethodType.genericMethodType(1)));
            }
          }
        }
      } catch (IllegalAccessException | LinkageError aFieldsClassIsMissing) {
        // What these fields hold goes uncounted.
      }
    }
  }
}
