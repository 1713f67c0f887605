package dev.resilience.agent.protocols.http;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PerClass;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Relocation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.Proxy;
import java.net.ProxySelector;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Searches an Apache or OkHttp client for a proxy, TLS settings or default headers of its own. Each
 * version keeps them somewhere else, and no API tells.
 */
public final class ClientSettings {
  private static final int MAX_PARTS = 5000;

  /** These hold connections and calls, not settings. */
  private static final Pattern TRAFFIC =
      Pattern.compile("(?i).*(pool|dispatcher|cache|sessions).*");

  private static final ClassValue<Map<String, PrivateField<Object>>> FIELDS =
      new PerClass<>(ClientSettings::fieldsOf);

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> ahead = new ArrayDeque<>();
  private final boolean secure;

  private ClientSettings(boolean secure) {
    this.secure = secure;
  }

  /** Takes the client's objects that hold settings. */
  public static boolean areOwn(RequestLine line, @Nullable Object... settings) {
    ClientSettings search = new ClientSettings(line.isSecure());
    boolean found = search.holdsOwn(settings);
    while (!found && !search.ahead.isEmpty()) {
      found = search.holdsOwn(search.ahead.remove());
    }
    return found;
  }

  /** Whether two objects have equal values in their fields of these names. */
  public static boolean areEqual(Object one, Object other, String... names) {
    return Arrays.stream(names)
        .allMatch(name -> Objects.equals(Fields.read(one, name), Fields.read(other, name)));
  }

  public static void copy(Object from, Object to, String... names) {
    for (String name : names) {
      Objects.requireNonNull(Fields.find(to, name)).set(to, Fields.read(from, name));
    }
  }

  private boolean holdsOwn(Object part) {
    try {
      if (part instanceof Map) {
        return ((Map<?, ?>) part)
            .entrySet().stream().anyMatch(entry -> isOwn(entry.getKey(), entry.getValue()));
      }
      if (part instanceof Object[] || part instanceof List) {
        Object[] elements = part instanceof List ? ((List<?>) part).toArray() : (Object[]) part;
        return Arrays.stream(elements).anyMatch(element -> isOwn("", element));
      }
    } catch (RuntimeException changedMeanwhile) {
      return false; // Then it holds traffic.
    }
    return FIELDS.get(part.getClass()).entrySet().stream()
        .anyMatch(field -> isOwn(field.getKey(), field.getValue().get(part)));
  }

  /** Notes the value for a later look inside, unless its name or type already tells. */
  private boolean isOwn(@Nullable Object key, @Nullable Object value) {
    if (value == null) {
      return false;
    }
    String name = key instanceof String ? (String) key : "";
    if (name.equals("proxy")
        || name.equals("proxyHost")
        || name.equals("http.route.default-proxy")) {
      return !Proxy.NO_PROXY.equals(value);
    }
    if (value instanceof ProxySelector) {
      // OkHttp's own selector chooses no proxy.
      return !value.getClass().getName().startsWith("okhttp3.")
          && !value.equals(Privileged.get(ProxySelector::getDefault));
    }
    if (name.equals("routePlanner") && !value.getClass().getName().startsWith("org.apache.")) {
      return true;
    }
    if (name.equals("defaultHeaders")) {
      return value instanceof Collection && !((Collection<?>) value).isEmpty();
    }
    if (value instanceof SSLContext || value instanceof SSLSocketFactory) {
      return secure
          && !TlsSettings.areTheDefault(
              value instanceof SSLContext ? ((SSLContext) value).getSocketFactory() : value);
    }
    if (seen.size() < MAX_PARTS && seen.add(value)) {
      ahead.add(value);
    }
    return false;
  }

  private static Map<String, PrivateField<Object>> fieldsOf(Class<?> type) {
    Map<String, PrivateField<Object>> fields = new HashMap<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      addFields(owner, fields);
    }
    return fields;
  }

  private static void addFields(Class<?> owner, Map<String, PrivateField<Object>> fields) {
    String name = Relocation.originalName(owner.getName());
    if (!name.startsWith("org.apache.") && !name.startsWith("okhttp3.")) {
      return;
    }
    try {
      for (Field field : Privileged.get(owner::getDeclaredFields)) {
        if (!Modifier.isStatic(field.getModifiers())
            && !field.getType().isPrimitive()
            && !field.getType().getName().contains(".Log")
            && !TRAFFIC.matcher(field.getName()).matches()) {
          fields.putIfAbsent(field.getName(), new PrivateField<>(owner, field.getName()));
        }
      }
    } catch (ReflectiveOperationException | LinkageError optionalPartIsMissing) {
      // The application cannot be using it either.
    }
  }
}
