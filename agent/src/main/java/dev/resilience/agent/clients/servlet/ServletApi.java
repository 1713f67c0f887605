package dev.resilience.agent.clients.servlet;

import dev.resilience.agent.boot.Privileged;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The Servlet API of one loader, by reflection, so that one adapter serves both its spellings. */
final class ServletApi {
  private final Class<?> httpRequest;
  private final Class<?> httpResponse;
  private final Class<?> asyncListener;
  private final Method dispatcherType;
  private final Method getAttribute;
  private final Method setAttribute;
  private final Method method;
  private final Method header;
  private final Method uri;
  private final Method context;
  private final Method contextPath;
  private final Method servletPath;
  private final Method pathInfo;
  private final Method asyncStarted;
  private final Method asyncContext;
  private final Method eventContext;
  private final Method addListener;
  private final Method committed;
  private final Method getStatus;
  private final Method setStatus;
  private final Method setHeader;

  /** Throws for an API older than 3.0. */
  ServletApi(ClassLoader loader, String prefix) throws ReflectiveOperationException {
    httpRequest = Class.forName(prefix + "http.HttpServletRequest", false, loader);
    httpResponse = Class.forName(prefix + "http.HttpServletResponse", false, loader);
    asyncListener = Class.forName(prefix + "AsyncListener", false, loader);
    dispatcherType = httpRequest.getMethod("getDispatcherType");
    getAttribute = httpRequest.getMethod("getAttribute", String.class);
    setAttribute = httpRequest.getMethod("setAttribute", String.class, Object.class);
    method = httpRequest.getMethod("getMethod");
    header = httpRequest.getMethod("getHeader", String.class);
    uri = httpRequest.getMethod("getRequestURI");
    context = httpRequest.getMethod("getServletContext");
    contextPath = context.getReturnType().getMethod("getContextPath");
    servletPath = httpRequest.getMethod("getServletPath");
    pathInfo = httpRequest.getMethod("getPathInfo");
    asyncStarted = httpRequest.getMethod("isAsyncStarted");
    asyncContext = httpRequest.getMethod("getAsyncContext");
    eventContext = Class.forName(prefix + "AsyncEvent", false, loader).getMethod("getAsyncContext");
    addListener = asyncContext.getReturnType().getMethod("addListener", asyncListener);
    committed = httpResponse.getMethod("isCommitted");
    getStatus = httpResponse.getMethod("getStatus");
    setStatus = httpResponse.getMethod("setStatus", int.class);
    setHeader = httpResponse.getMethod("setHeader", String.class, String.class);
  }

  /** Whether an HTTP client sent it, and is still to be answered. A dispatch of any kind is not. */
  boolean isFromClient(Object request, Object response) {
    return httpRequest.isInstance(request)
        && httpResponse.isInstance(response)
        && text(dispatcherType, request).equals("REQUEST")
        && call(context, request) != null
        && !(Boolean) require(committed, response);
  }

  boolean hasAttribute(Object request, String name) {
    return call(getAttribute, request, name) != null;
  }

  void setAttribute(Object request, String name) {
    call(setAttribute, request, name, true);
  }

  String method(Object request) {
    return text(method, request);
  }

  @Nullable String header(Object request, String name) {
    return (String) call(header, request, name);
  }

  /** As the client wrote it, without the query. */
  String uri(Object request) {
    return text(uri, request);
  }

  /** The request's own context path is as the client wrote it, so the context is asked. */
  String mappedPath(Object request) {
    return text(contextPath, require(context, request))
        + text(servletPath, request)
        + text(pathInfo, request);
  }

  boolean isAsync(Object request) {
    return (Boolean) require(asyncStarted, request);
  }

  void listen(Object request, InvocationHandler listener) {
    Object proxy =
        Privileged.get(
            () ->
                Proxy.newProxyInstance(
                    asyncListener.getClassLoader(), new Class<?>[] {asyncListener}, listener));
    call(addListener, require(asyncContext, request), proxy);
  }

  /** A container forgets its listeners each time that a request goes async again. */
  void listenAgain(Object event, Object listener) {
    call(addListener, require(eventContext, event), listener);
  }

  int status(Object response) {
    return (Integer) require(getStatus, response);
  }

  /** Not {@code sendError}, which would run the application's error page and its filters. */
  void refuse(Object response, int status, long retryAfterSeconds) {
    call(setStatus, response, status);
    call(setHeader, response, "Retry-After", Long.toString(retryAfterSeconds));
  }

  private static String text(Method getter, Object owner) {
    return Objects.toString(call(getter, owner), "");
  }

  private static Object require(Method getter, Object owner) {
    return Objects.requireNonNull(call(getter, owner));
  }

  private static @Nullable Object call(Method method, Object owner, Object... arguments) {
    try {
      return method.invoke(owner, arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(method.getName(), e);
    }
  }
}
