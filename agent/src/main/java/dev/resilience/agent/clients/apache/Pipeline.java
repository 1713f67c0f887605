package dev.resilience.agent.clients.apache;

import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Relocation;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the private layers of a client of version 4 or 5, to find what it adds to a request. */
public final class Pipeline {
  /** The attribute of a context in which the caching module says where a response came from. */
  public static final String CACHE_STATUS = "http.cache.response.status";

  /** The fields that lead from a client through its layers to its interceptors. */
  private static final List<String> LINKS =
      Arrays.asList(
          "execChain",
          "exec",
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

  private static final List<String> STORES =
      Arrays.asList("cookieStore", "credentialsProvider", "credsProvider");

  private boolean hasInterceptors;
  private boolean hasCache;
  private boolean hasOwnCode;
  private boolean hasDefaultHeaders;
  private boolean hasStoredCredentials;

  public Pipeline(Object client) {
    visit(client);
    hasOwnCode |= !hasInterceptors; // Every client has some, so this version hides them elsewhere.
  }

  /** Whether the client may add what tells users apart. Default headers are the same for all. */
  public boolean mayAddCredentials() {
    return hasOwnCode || hasStoredCredentials;
  }

  /** Whether the client may add credentials even to a request whose context has empty stores. */
  public boolean mayAddCredentialsAnywhere() {
    return hasOwnCode || hasDefaultHeaders;
  }

  /** Whether the client has the caching module. */
  public boolean hasCache() {
    return hasCache;
  }

  /**
   * Whether the caching module has answered without the server. It also makes up a 504 when it
   * could not reach the server to validate an entry, and that one is a failure.
   *
   * @param noted the context's {@link #CACHE_STATUS}
   */
  public static boolean isCachesAnswer(
      @Nullable Object context, @Nullable Object noted, int status) {
    Object source = noted != null ? noted : Fields.read(context, "responseStatus");
    String name = source instanceof Enum ? ((Enum<?>) source).name() : "";
    return name.equals("CACHE_HIT") || (name.equals("CACHE_MODULE_RESPONSE") && status != 504);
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

  private void visit(@Nullable Object part) {
    if (part instanceof Object[]) {
      Arrays.asList((Object[]) part).forEach(this::visit);
    } else if (part instanceof List) {
      visit(((List<?>) part).toArray());
    } else if (part != null && !isApaches(part.getClass())) {
      hasOwnCode = true;
    } else if (part != null) {
      hasCache |= part.getClass().getSimpleName().endsWith("CachingExec");
      hasInterceptors |= Fields.read(part, "requestInterceptors") != null;
      Object headers = Fields.read(part, "defaultHeaders");
      hasDefaultHeaders |= headers instanceof Collection && !((Collection<?>) headers).isEmpty();
      STORES.forEach(name -> hasStoredCredentials |= !isEmpty(Fields.read(part, name)));
      LINKS.forEach(name -> visit(Fields.read(part, name)));
    }
  }

  /** Reads a field of one of the client's own objects, and returns null for any other. */
  static @Nullable Object read(Object owner, String name) {
    return isApaches(owner.getClass()) ? Fields.read(owner, name) : null;
  }

  static boolean isApaches(Class<?> type) {
    String name = Relocation.originalName(type.getName());
    return name.startsWith("org.apache.http.") || name.startsWith("org.apache.hc.");
  }
}
