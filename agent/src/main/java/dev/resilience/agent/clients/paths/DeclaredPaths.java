package dev.resilience.agent.clients.paths;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.weave.Fields;
import java.net.URI;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Names a request by the path under which the application has declared its handler. The request's
 * own path is only compared with that, since any segment of it may be a user's name or a token.
 */
final class DeclaredPaths {
  private static final String SPRINGS_PATTERN =
      "org.springframework.web.servlet.HandlerMapping.bestMatchingPattern";

  private DeclaredPaths() {}

  /** Takes a servlet's request or an exchange of the JDK's server, and gives method and path. */
  static String of(Object request) {
    Object uri = Fields.get(request, "getRequestURI");
    if (uri instanceof URI) {
      String path = text(Fields.get(request, "getHttpContext"), "getPath");
      boolean isExact = path.equals(((URI) uri).getPath());
      return text(request, "getRequestMethod") + " " + path + (isExact ? "" : "/**");
    }
    Object application = Fields.get(request, "getServletContext");
    return text(request, "getMethod")
        + " "
        + text(application, "getContextPath")
        + inside(application, request);
  }

  private static String inside(@Nullable Object application, Object request) {
    String servletPath = text(request, "getServletPath");
    Object pattern = attribute(request, SPRINGS_PATTERN);
    // Only a mapping such as /orders/* leaves a rest, and then the servlet's path is that prefix.
    if (Fields.get(request, "getPathInfo") != null) {
      return servletPath + "/" + (pattern instanceof String ? pattern : "**");
    }
    if (pattern instanceof String) {
      return "/" + pattern;
    }
    if (isMapped(application, servletPath) || isMapped(application, servletPath + "/*")) {
      return servletPath;
    }
    String extension = "*" + servletPath.substring(Math.max(0, servletPath.lastIndexOf('.')));
    return "/" + (isMapped(application, extension) ? extension : "**");
  }

  private static boolean isMapped(@Nullable Object application, String mapping) {
    Object servlets = Fields.get(application, "getServletRegistrations");
    if (servlets instanceof Map) {
      for (Object servlet : ((Map<?, ?>) servlets).values()) {
        Object mappings = Fields.get(servlet, "getMappings");
        if (mappings instanceof Collection && ((Collection<?>) mappings).contains(mapping)) {
          return true;
        }
      }
    }
    return false;
  }

  private static String text(@Nullable Object owner, String getter) {
    Object value = Fields.get(owner, getter);
    return value instanceof String ? (String) value : "";
  }

  private static @Nullable Object attribute(Object request, String name) {
    try {
      return Access.lookup()
          .unreflect(request.getClass().getMethod("getAttribute", String.class))
          .invoke(request, name);
    } catch (Throwable unreadable) {
      return null;
    }
  }
}
