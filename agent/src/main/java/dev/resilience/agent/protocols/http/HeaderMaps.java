package dev.resilience.agent.protocols.http;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A message's headers in the one form that all clients' adapters share: the values by name. */
public final class HeaderMaps {
  private HeaderMaps() {}

  /** An empty one, whose names match in any letter case. */
  public static Map<String, List<String>> create() {
    return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  }

  public static void add(Map<String, List<String>> headers, String name, @Nullable String value) {
    headers.computeIfAbsent(name, key -> new ArrayList<>()).add(value == null ? "" : value);
  }

  public static @Nullable String first(Map<String, List<String>> headers, String name) {
    List<String> values = headers.get(name);
    return values == null ? null : values.get(0);
  }

  /** Gives each value of each header. */
  public static void forEach(Map<String, List<String>> headers, BiConsumer<String, String> action) {
    headers.forEach((name, values) -> values.forEach(value -> action.accept(name, value)));
  }

  /** Removes those that a client works out from the body, and refuses to be told. */
  public static void removeFraming(Map<String, List<String>> headers) {
    headers
        .keySet()
        .removeIf(
            name ->
                name.equalsIgnoreCase("Content-Length")
                    || name.equalsIgnoreCase("Transfer-Encoding"));
  }
}
