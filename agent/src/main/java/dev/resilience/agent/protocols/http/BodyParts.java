package dev.resilience.agent.protocols.http;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Relocation;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Looks through all that a request body wraps for something that can be read only once. A client's
 * wrappers often answer for themselves alone: OkHttp's gzip and multipart bodies, or an Apache
 * multipart entity with a stream of known length.
 */
public final class BodyParts {
  private static final int MAX_PARTS = 10_000;

  private final List<String> packages;
  private final Predicate<Object> vouchesForItself;

  /**
   * Describes one client's bodies.
   *
   * @param vouchesForItself tells whether a body, or a part of one, can start over as far as it
   *     alone is concerned. It is asked of each object that has one of the client's types.
   * @param packages those of the client, each with a dot at its end
   */
  public BodyParts(Predicate<Object> vouchesForItself, String... packages) {
    this.vouchesForItself = vouchesForItself;
    this.packages = Arrays.asList(packages);
  }

  /** Whether the body, and all that it wraps, can be sent again. */
  public boolean canStartOver(@Nullable Object body) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<@Nullable Object> ahead = new ArrayList<>();
    ahead.add(body);
    for (int i = 0; i < ahead.size(); i++) {
      Object part = ahead.get(i);
      if (part != null && seen.add(part) && (seen.size() > MAX_PARTS || !open(part, ahead))) {
        return false;
      }
    }
    return true;
  }

  /** Adds what the part holds to the list. Returns false if the part itself cannot start over. */
  private boolean open(Object part, List<@Nullable Object> ahead) {
    if (part instanceof InputStream || part instanceof Reader || part instanceof Iterator) {
      return false;
    }
    if (part instanceof Object[]) {
      Collections.addAll(ahead, (Object[]) part);
    } else if (part instanceof List && part.getClass().getName().startsWith("java.")) {
      ahead.addAll((List<?>) part);
    } else if (hasClientsType(part.getClass())) {
      // Apache's buffering entity keeps the stream that it has used up, and never reads it again.
      boolean hasCopy =
          part.getClass().getSimpleName().equals("BufferedHttpEntity")
              && Fields.read(part, "buffer") != null;
      return vouchesForItself.test(part) && (hasCopy || addFields(part, ahead));
    }
    return true;
  }

  private static boolean addFields(Object part, List<@Nullable Object> ahead) {
    try {
      for (Class<?> type = part.getClass();
          type != null && !type.getName().startsWith("java.");
          type = type.getSuperclass()) {
        for (Field field : Privileged.get(type::getDeclaredFields)) {
          if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
            ahead.add(Fields.read(part, field.getName()));
          }
        }
      }
      return true;
    } catch (LinkageError unreadable) {
      return false;
    }
  }

  private boolean hasClientsType(@Nullable Class<?> type) {
    if (type == null) {
      return false;
    }
    String name = Relocation.originalName(type.getName());
    return packages.stream().anyMatch(name::startsWith)
        || hasClientsType(type.getSuperclass())
        || Arrays.stream(type.getInterfaces()).anyMatch(this::hasClientsType);
  }
}
