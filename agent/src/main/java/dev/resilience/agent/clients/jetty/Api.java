package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.http.HeaderMap;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.MapPerClass;
import dev.resilience.agent.weave.PrivateField;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The types of one copy of the client, and calls of its methods by name. */
final class Api {
  /** Answers a call of a listener's method. */
  interface Listener {
    void on(String method, Object[] arguments);
  }

  private static final String PACKAGE = "org.eclipse.jetty.";
  private static final ClassValue<Map<String, List<Method>>> METHODS = new MapPerClass<>();

  private static final ClassValue<Map<Executable, MethodHandle>> HANDLES = new MapPerClass<>();

  final Class<?> request;

  /** From version 12 a request keeps its listeners in an object, and before that in a list. */
  final boolean is12;

  private final Method callbacks;
  private final Map<String, Class<?>> types = new HashMap<>();

  Api(Class<?> request) throws ReflectiveOperationException {
    this.request = request;
    is12 = request.getName().contains(".transport.");
    find(
        is12 ? "client." : "client.api.",
        "Result",
        "ContentResponse",
        "Request$BeginListener",
        "Request$ContentListener",
        "Response$BeginListener",
        "Response$HeaderListener",
        "Response$HeadersListener",
        "Response$ContentListener",
        "Response$CompleteListener",
        is12 ? "Response$ContentSourceListener" : "Response$DemandedContentListener");
    find(
        is12 ? "client.transport." : "client.",
        "HttpResponse",
        is12 ? "ResponseListeners" : "ResponseNotifier");
    find("util.", "Callback");
    callbacks = type("Callback").getMethod("from", Runnable.class, Consumer.class);
    find("http.", "HttpField");
    for (String field : Arrays.asList("responseListeners", "aborted", "client")) {
      PrivateField<?> unused = new PrivateField<>(request, field);
    }
    if (is12) {
      find("io.content.", "ByteBufferContentSource");
      find("client.", "BytesRequestContent", "Request$SuccessListener");
      find("util.", "Promise$Completable");
      find("io.", "Content$Source");
    } else if (!type("Response$DemandedContentListener")
        .isAssignableFrom(type("Response$ContentListener"))) {
      throw new NoSuchMethodException("Response.ContentListener.onBeforeContent");
    }
  }

  private void find(String folder, String... names) throws ClassNotFoundException {
    for (String name : names) {
      types.put(name, Class.forName(PACKAGE + folder + name, false, request.getClassLoader()));
    }
  }

  Class<?> type(String name) {
    return Objects.requireNonNull(types.get(name));
  }

  /** Makes an object with the public constructor that takes these arguments. */
  Object make(String type, @Nullable Object... arguments) {
    for (Constructor<?> constructor : type(type).getConstructors()) {
      if (takes(constructor, arguments)) {
        return Objects.requireNonNull(run(constructor, Arrays.asList(arguments)));
      }
    }
    throw new NoSuchMethodError(type);
  }

  /** Makes a {@code Callback} that only reports a failure. */
  Object callback(Consumer<Throwable> failed) {
    return Objects.requireNonNull(run(callbacks, Arrays.asList((Runnable) () -> {}, failed)));
  }

  /** Makes a listener of these types. Their default methods stay as they are. */
  Object listener(Listener listener, String... names) {
    return Proxy.newProxyInstance(
        request.getClassLoader(),
        Arrays.stream(names).map(this::type).toArray(Class<?>[]::new),
        (proxy, method, arguments) -> {
          if (method.isDefault()) {
            return Access.lookup()
                .unreflectSpecial(method, method.getDeclaringClass())
                .bindTo(proxy)
                .invokeWithArguments(arguments);
          }
          if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals")
                ? proxy == arguments[0]
                : method.invoke(listener);
          }
          listener.on(method.getName(), arguments);
          return null;
        });
  }

  /** Adds a listener for an event of a request, such as "Begin" for {@code onRequestBegin}. */
  void listenTo(Object sent, String event, Listener listener) {
    call(sent, "onRequest" + event, listener(listener, "Request$" + event + "Listener"));
  }

  /** Calls the public method that has this name and takes these arguments. */
  static @Nullable Object call(Object target, String name, @Nullable Object... arguments) {
    for (Method method : methods(target, name)) {
      if (takes(method, arguments)) {
        List<@Nullable Object> all = new ArrayList<>(Arrays.asList(arguments));
        all.add(0, target);
        return run(method, all);
      }
    }
    throw new NoSuchMethodError(target.getClass().getName() + "." + name);
  }

  /** Calls a public method that never returns null. */
  static Object get(Object target, String name, @Nullable Object... arguments) {
    return Objects.requireNonNull(call(target, name, arguments));
  }

  static boolean has(Object target, String method) {
    return !methods(target, method).isEmpty();
  }

  private static List<Method> methods(Object target, String name) {
    return METHODS
        .get(target.getClass())
        .computeIfAbsent(
            name,
            absent ->
                Arrays.stream(target.getClass().getMethods())
                    .filter(
                        method ->
                            method.getName().equals(name)
                                && !Modifier.isStatic(method.getModifiers()))
                    .collect(Collectors.toList()));
  }

  /** A handle also reaches a class that is not public, or that its module does not export. */
  private static @Nullable Object run(Executable member, List<@Nullable Object> arguments) {
    try {
      Map<Executable, MethodHandle> known = HANDLES.get(member.getDeclaringClass());
      MethodHandle handle = known.get(member);
      if (handle == null) {
        handle =
            (member instanceof Method
                    ? Access.lookup().unreflect((Method) member)
                    : Access.lookup().unreflectConstructor((Constructor<?>) member))
                .asFixedArity();
        handle =
            handle.asType(handle.type().generic()).asSpreader(Object[].class, arguments.size());
        known.put(member, handle);
      }
      return (Object) handle.invokeExact(arguments.toArray());
    } catch (Throwable e) {
      throw Causes.unchecked(e);
    }
  }

  private static boolean takes(Executable method, @Nullable Object[] arguments) {
    Class<?>[] parameters = method.getParameterTypes();
    boolean fits = parameters.length == arguments.length;
    for (int i = 0; fits && i < parameters.length; i++) {
      fits =
          arguments[i] == null
              || parameters[i].isInstance(arguments[i])
              || (parameters[i].isPrimitive() && !(arguments[i] instanceof String));
    }
    return fits;
  }

  static Deque<?> exchanges(Object request) {
    return (Deque<?>) get(get(request, "getConversation"), "getExchanges");
  }

  /** Reads a field that is never null. */
  static Object field(Object owner, String name) {
    return Objects.requireNonNull(Fields.read(owner, name));
  }

  static void set(Object owner, String field, @Nullable Object value) {
    Objects.requireNonNull(Fields.find(owner, field)).set(owner, value);
  }

  /** Reads the headers of a request or a response. */
  static HeaderMap headers(Object message) {
    HeaderMap all = new HeaderMap();
    for (Object field : (Iterable<?>) get(message, "getHeaders")) {
      all.add((String) get(field, "getName"), (String) call(field, "getValue"));
    }
    return all;
  }

  void addHeader(Object message, String name, String value) {
    Object field = make("HttpField", name, value);
    if (has(message, "addHeader")) {
      call(message, "addHeader", field);
    } else {
      call(get(message, "getHeaders"), "add", field);
    }
  }

  Object newResponse(Object asked) {
    return is12
        ? make("HttpResponse", asked)
        : make("HttpResponse", asked, Collections.emptyList());
  }
}
