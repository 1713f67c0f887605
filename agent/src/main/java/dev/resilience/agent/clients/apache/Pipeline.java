package dev.resilience.agent.clients.apache;

import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Relocation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a client of version 4 or 5 may add to a request on its way. No API tells. */
public final class Pipeline {
  /** The fields that lead from a client through its layers to its interceptors. */
  private static final List<String> LINKS =
      Arrays.asList(
          "execChain",
          "requestExecutor",
          "backend",
          "handler",
          "next",
          "httpProcessor",
          "mutableProcessor",
          "requestInterceptors",
          // The async client of 5.1 keeps them in its reactor.
          "ioReactor",
          "workers",
          "eventHandlerFactory");

  private static final List<String> CONNECTION_HOLDERS =
      Arrays.asList("ResponseEntityProxy", "ResponseEntityWrapper", "BasicManagedEntity");

  private static final List<String> STORES =
      Arrays.asList("cookieStore", "credentialsProvider", "credsProvider");

  private static final ClassValue<Map<String, PrivateField<Object>>> FIELDS =
      new ClassValue<Map<String, PrivateField<Object>>>() {
        @Override
        protected Map<String, PrivateField<Object>> computeValue(Class<?> type) {
          List<String> names = new ArrayList<>(LINKS);
          names.addAll(STORES);
          names.addAll(Arrays.asList("defaultHeaders", "cookies", "credMap", "wrappedEntity"));
          Map<String, PrivateField<Object>> fields = new HashMap<>();
          for (Class<?> owner = type;
              owner != null && isApaches(owner);
              owner = owner.getSuperclass()) {
            for (String name : names) {
              PrivateField<Object> field = PrivateField.ifAny(owner, name);
              if (field != null) {
                fields.putIfAbsent(name, field);
              }
            }
          }
          return fields;
        }
      };

  private boolean hasInterceptors;
  private boolean hasOwnCode;
  private boolean hasDefaultHeaders;
  private boolean hasStoredCredentials;

  public Pipeline(Object client) {
    visit(client);
    hasOwnCode |= !hasInterceptors; // Every client has some, so this version hides them elsewhere.
  }

  /** Whether it may tell one user from another. Default headers are the same for all. */
  public boolean mayAddCredentials() {
    return hasOwnCode || hasStoredCredentials;
  }

  /** Whether it may add any even where the context has empty stores of its own. */
  public boolean mayAddCredentialsAnywhere() {
    return hasOwnCode || hasDefaultHeaders;
  }

  /** Whether a cookie store or a credentials provider is known to hold nothing. */
  public static boolean isEmpty(@Nullable Object store) {
    if (store == null) {
      return true;
    }
    Object cookies = read(store, "cookies");
    Object credentials = read(store, "credMap");
    return (cookies instanceof Collection && ((Collection<?>) cookies).isEmpty())
        || (credentials instanceof Map && ((Map<?, ?>) credentials).isEmpty());
  }

  /** The entity that one of the client's own wrappers stands around. */
  public static @Nullable Object unwrap(Object entity) {
    return read(entity, "wrappedEntity");
  }

  /**
   * Replaces the entity inside the client's own holder of the connection. The application then
   * still gets the entity and stream types that it may cast to. Returns false for any other entity.
   */
  public static boolean rewrap(Object entity, UnaryOperator<Object> replace) {
    String type = entity.getClass().getSimpleName();
    PrivateField<Object> inner = Fields.find(entity, "wrappedEntity");
    if (inner == null || !CONNECTION_HOLDERS.contains(type)) {
      return false;
    }
    inner.set(entity, replace.apply(inner.require(entity)));
    return true;
  }

  private void visit(@Nullable Object part) {
    if (part instanceof Object[]) {
      Arrays.asList((Object[]) part).forEach(this::visit);
    } else if (part instanceof List) {
      visit(((List<?>) part).toArray());
    } else if (part != null) {
      hasOwnCode |= !isApaches(part.getClass());
      hasInterceptors |= read(part, "requestInterceptors") != null;
      Object headers = read(part, "defaultHeaders");
      hasDefaultHeaders |= headers instanceof Collection && !((Collection<?>) headers).isEmpty();
      STORES.forEach(name -> hasStoredCredentials |= !isEmpty(read(part, name)));
      LINKS.forEach(name -> visit(read(part, name)));
    }
  }

  private static @Nullable Object read(Object owner, String name) {
    PrivateField<Object> field =
        isApaches(owner.getClass()) ? FIELDS.get(owner.getClass()).get(name) : null;
    return field == null ? null : field.get(owner);
  }

  static boolean isApaches(Class<?> type) {
    String name = Relocation.originalName(type.getName());
    return name.startsWith("org.apache.http.") || name.startsWith("org.apache.hc.");
  }
}
