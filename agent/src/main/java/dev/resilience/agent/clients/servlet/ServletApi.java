package dev.resilience.agent.clients.servlet;

import dev.resilience.agent.boot.Privileged;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The Servlet API of one loader, by reflection, so that one adapter serves both its spellings. */
final class ServletApi {
  final Type request;
  final Type response;
  final Type asyncEvent;
  private final Type context;
  private final Type asyncContext;
  private final Class<?> asyncListener;

  /** One type of the API. A name stands for the overload that has the fewest parameters. */
  static final class Type {
    private final Class<?> type;
    private final Map<String, Method> methods = new HashMap<>();

    Type(ClassLoader loader, String name) throws ClassNotFoundException {
      type = Class.forName(name, false, loader);
      for (Method method : type.getMethods()) {
        Method known = methods.get(method.getName());
        if (known == null || method.getParameterCount() < known.getParameterCount()) {
          methods.put(method.getName(), method);
        }
      }
    }

    @Nullable Object call(@Nullable Object owner, String name, Object... arguments) {
      try {
        return Objects.requireNonNull(methods.get(name)).invoke(owner, arguments);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(name, e);
      }
    }

    /** Returns an empty text for null. */
    String text(@Nullable Object owner, String getter) {
      return Objects.toString(call(owner, getter), "");
    }

    boolean is(Object owner, String getter) {
      return Boolean.TRUE.equals(call(owner, getter));
    }
  }

  /** Throws for an API older than 3.0. */
  ServletApi(ClassLoader loader, String prefix) throws ClassNotFoundException {
    asyncListener = Class.forName(prefix + "AsyncListener", false, loader);
    request = new Type(loader, prefix + "http.HttpServletRequest");
    response = new Type(loader, prefix + "http.HttpServletResponse");
    asyncEvent = new Type(loader, prefix + "AsyncEvent");
    context = new Type(loader, prefix + "ServletContext");
    asyncContext = new Type(loader, prefix + "AsyncContext");
  }

  /** Whether an HTTP client sent it, and is still to be answered. A dispatch of any kind is not. */
  boolean isFromClient(Object asked, Object answer) {
    return request.type.isInstance(asked)
        && response.type.isInstance(answer)
        && request.text(asked, "getDispatcherType").equals("REQUEST")
        && request.call(asked, "getServletContext") != null
        && !response.is(answer, "isCommitted");
  }

  /** The request's own context path is as the client wrote it, so the context is asked. */
  String mappedPath(Object asked) {
    return context.text(request.call(asked, "getServletContext"), "getContextPath")
        + request.text(asked, "getServletPath")
        + request.text(asked, "getPathInfo");
  }

  /** Adds a listener to the async context of a request or an event. */
  void listen(@Nullable Object async, InvocationHandler listener) {
    Class<?>[] api = {asyncListener};
    ClassLoader loader = asyncListener.getClassLoader();
    Object proxy = Privileged.get(() -> Proxy.newProxyInstance(loader, api, listener));
    asyncContext.call(async, "addListener", proxy);
  }
}
