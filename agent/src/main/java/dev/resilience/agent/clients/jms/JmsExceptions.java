package dev.resilience.agent.clients.jms;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Makes the exceptions of one woven method, as its provider does for an I/O error. */
final class JmsExceptions {
  private final Class<? extends Exception> type;
  private final Constructor<? extends Exception> withMessage;
  private final @Nullable Method link;

  JmsExceptions(Site site) throws ReflectiveOperationException {
    boolean isUnchecked = site.name().endsWith("Context");
    String name =
        packageOfApi(site.type()) + (isUnchecked ? "JMSRuntimeException" : "JMSException");
    type = Class.forName(name, false, site.type().getClassLoader()).asSubclass(Exception.class);
    withMessage = type.getConstructor(String.class);
    link = isUnchecked ? null : type.getMethod("setLinkedException", Exception.class);
  }

  /** An application may have both versions of the API, so the provider's own class decides. */
  private static String packageOfApi(Class<?> provider) {
    for (Class<?> type = provider; type != null; type = type.getSuperclass()) {
      for (Class<?> implemented : type.getInterfaces()) {
        if (implemented.getName().startsWith("jakarta.jms.")) {
          return "jakarta.jms.";
        }
      }
    }
    return "javax.jms.";
  }

  Exception around(IOException cause) {
    try {
      Exception exception = withMessage.newInstance(cause.getMessage());
      if (link != null) {
        link.invoke(exception, cause);
      }
      return IoFailures.withCause(exception, cause);
    } catch (ReflectiveOperationException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  boolean include(Class<?> thrown) {
    return type.isAssignableFrom(thrown);
  }
}
