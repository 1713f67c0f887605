package dev.resilience.agent.clients.method.objects;

import dev.resilience.agent.runtime.HeapBudget;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how many bytes an object keeps alive, by following its fields. It runs none of the
 * application's code, and it errs on the high side.
 */
public final class Footprint extends ObjectWalk {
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

  private final long limit;
  private long bytes;

  private Footprint(long limit) {
    this.limit = limit;
  }

  /** Returns {@link #TOO_LARGE} past the limit in bytes, or past 100,000 objects. */
  public static long of(@Nullable Object root, long limit) {
    Footprint search = new Footprint(limit);
    search.reach(root);
    search.walk(Integer.MAX_VALUE);
    return search.isOver() ? TOO_LARGE : search.bytes;
  }

  @Override
  boolean isOver() {
    return bytes > limit || seen.size() > Math.min(MOST_OBJECTS, limit / SEARCH_BYTES);
  }

  @Override
  boolean visit(@Nullable Object value) {
    if (value instanceof String) {
      String text = (String) value;
      bytes += text.length() <= SHORT_STRING || isNew(text) ? HeapBudget.sizeOf(text) : 0;
      return false;
    }
    if (value instanceof Integer || value instanceof Long || value instanceof Byte) {
      bytes += HEADER + SLOT;
      return false;
    }
    return value != null && !(value instanceof Enum) && !livesAnyway(value) && isNew(value);
  }

  @Override
  void open(Object object) {
    ClassFields fields = ClassFields.of(object.getClass());
    bytes += HEADER + (long) SLOT * fields.count;
    if (object.getClass().isArray()) {
      bytes += (long) elementBytes(object) * Array.getLength(object);
    } else if (object instanceof ByteBuffer && ((ByteBuffer) object).isDirect()) {
      bytes += ((ByteBuffer) object).capacity();
    }
    if (object instanceof Object[]) {
      reachElements((Object[]) object);
    } else if (!(object instanceof Reference)) { // A weak or soft reference keeps nothing alive.
      reachFields(object, fields.references);
    }
  }

  private static int elementBytes(Object array) {
    if (array instanceof byte[] || array instanceof boolean[]) {
      return 1;
    } else if (array instanceof char[] || array instanceof short[]) {
      return 2;
    }
    return array instanceof int[] || array instanceof float[] ? 4 : SLOT;
  }
}
