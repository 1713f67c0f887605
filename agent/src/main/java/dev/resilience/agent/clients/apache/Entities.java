package dev.resilience.agent.clients.apache;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.http.BodyParts;
import dev.resilience.agent.weave.Relocation;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Tells whether an entity of any version can be sent again, with all that it wraps. */
public final class Entities {
  private static final BodyParts PARTS =
      new BodyParts(
          Entities::vouchesForItself,
          "org.apache.commons.httpclient.",
          "org.apache.http.",
          "org.apache.hc.");

  private Entities() {}

  public static boolean canStartOver(@Nullable Object entity) {
    return PARTS.canStartOver(entity);
  }

  /**
   * The application's own code has to say that it can start over. The client's wrappers assume that
   * of a ContentProducer, a ContentBody or a PartSource, which have no way to say it.
   */
  private static boolean vouchesForItself(Object part) {
    Class<?> type = part.getClass();
    try {
      Method repeatable = type.getMethod("isRepeatable");
      return (Boolean) Access.lookup().unreflect(repeatable).invoke(part);
    } catch (NoSuchMethodException cannotSay) {
      return Relocation.originalName(type.getName()).startsWith("org.apache.");
    } catch (Throwable failed) {
      return false;
    }
  }
}
