package dev.resilience.agent.clients.method.fallback;

import dev.resilience.rules.FallbackSettings;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the constant of a {@code value} fallback. Each caller gets its own, free to change it. */
final class Constants {
  private Constants() {}

  /** Throws an IllegalArgumentException if the value is not one of that type. */
  static @Nullable Object of(FallbackSettings.Value value, Class<?> type) {
    if (type == void.class || type == Void.class) {
      return null;
    }
    if (value.empty) {
      return empty(type);
    }
    if (value.text == null) {
      if (type.isPrimitive()) {
        throw new IllegalArgumentException();
      }
      return null;
    }
    return parse(value.text, MethodType.methodType(type).wrap().returnType());
  }

  private static Object empty(Class<?> type) {
    if (type.isArray()) {
      return Array.newInstance(type.getComponentType(), 0);
    }
    Object[] candidates = {
      new ArrayList<>(),
      new LinkedHashSet<>(),
      new LinkedHashMap<>(),
      new TreeSet<>(),
      new TreeMap<>(),
      new ArrayDeque<>(),
      new ConcurrentHashMap<>(),
      "",
      Optional.empty(),
      OptionalInt.empty(),
      OptionalLong.empty(),
      OptionalDouble.empty(),
      Stream.empty(),
      Collections.emptyIterator(),
      Collections.emptyEnumeration()
    };
    for (Object candidate : candidates) {
      if (type != Object.class && type.isInstance(candidate)) {
        return candidate;
      }
    }
    try {
      if (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
        return type.getConstructor().newInstance();
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(e);
    }
    throw new IllegalArgumentException();
  }

  private static Object parse(String text, Class<?> type) {
    if (type.isInstance(text)) {
      return text;
    }
    if (type == Boolean.class
        && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
      return Boolean.valueOf(text);
    }
    if (type == Character.class && text.length() == 1) {
      return text.charAt(0);
    }
    if (type.isEnum()) {
      return constant(text, type);
    }
    try {
      return number(new BigDecimal(text), type);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static Object constant(String name, Class<?> type) {
    Object found = null;
    for (Object constant : type.getEnumConstants()) {
      String actual = ((Enum<?>) constant).name();
      if (actual.equals(name) || (found == null && actual.equalsIgnoreCase(name))) {
        found = constant;
      }
    }
    if (found == null) {
      throw new IllegalArgumentException();
    }
    return found;
  }

  private static Object number(BigDecimal number, Class<?> type) {
    if (type == Integer.class) {
      return number.intValueExact();
    } else if (type == Long.class) {
      return number.longValueExact();
    } else if (type == Short.class) {
      return number.shortValueExact();
    } else if (type == Byte.class) {
      return number.byteValueExact();
    } else if (type == Double.class && Double.isFinite(number.doubleValue())) {
      return number.doubleValue();
    } else if (type == Float.class && Float.isFinite(number.floatValue())) {
      return number.floatValue();
    } else if (type == BigInteger.class) {
      return number.toBigIntegerExact();
    } else if (type.isInstance(number)) {
      return number;
    }
    throw new IllegalArgumentException();
  }
}
