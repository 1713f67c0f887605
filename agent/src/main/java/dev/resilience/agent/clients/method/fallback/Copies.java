package dev.resilience.agent.clients.method.fallback;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import org.jspecify.annotations.Nullable;

/**
 * Copies the arrays, dates and everyday collections in an answer, so that what one caller does to
 * its own reaches neither {@code lastGood} nor the next caller. Other objects cannot be copied.
 */
final class Copies {
  private static final int MAX_DEPTH = 8;
  private static final int MAX_CONTAINERS = 10_000;

  private int containers;

  private Copies() {}

  /** Throws if another thread changes the value meanwhile. */
  static @Nullable Object of(@Nullable Object value) {
    return new Copies().copy(value, 0);
  }

  @SuppressWarnings({"unchecked", "JdkObsolete", "JavaUtilDate"})
  private @Nullable Object copy(@Nullable Object value, int depth) {
    if (value == null || depth > MAX_DEPTH || containers > MAX_CONTAINERS) {
      return value;
    }
    Class<?> type = value.getClass();
    Object copy = value;
    if (type.isArray()) {
      int length = Array.getLength(value);
      copy = Array.newInstance(type.getComponentType(), length);
      System.arraycopy(value, 0, copy, 0, length);
    } else if (type == ArrayList.class) {
      copy = ((ArrayList<?>) value).clone();
    } else if (type == LinkedList.class) {
      copy = ((LinkedList<?>) value).clone();
    } else if (type == Vector.class) {
      copy = ((Vector<?>) value).clone();
    } else if (type == HashSet.class || type == LinkedHashSet.class) {
      copy = ((HashSet<?>) value).clone();
    } else if (type == TreeSet.class) {
      copy = ((TreeSet<?>) value).clone();
    } else if (type == HashMap.class || type == LinkedHashMap.class) {
      copy = ((HashMap<?, ?>) value).clone();
    } else if (type == TreeMap.class) {
      copy = ((TreeMap<?, ?>) value).clone();
    } else if (type == Hashtable.class || type == Properties.class) {
      copy = ((Hashtable<?, ?>) value).clone();
    } else if (value instanceof Date) {
      return ((Date) value).clone();
    } else if (value instanceof Optional) {
      return ((Optional<?>) value).map(held -> copy(held, depth + 1));
    } else {
      return value;
    }
    containers++;
    if (copy instanceof Object[]) {
      Arrays.asList((@Nullable Object[]) copy).replaceAll(element -> copy(element, depth + 1));
    } else if (copy instanceof List) {
      ((List<@Nullable Object>) copy).replaceAll(element -> copy(element, depth + 1));
    } else if (copy instanceof Map) {
      ((Map<Object, @Nullable Object>) copy).replaceAll((key, element) -> copy(element, depth + 1));
    }
    return copy;
  }
}
