package dev.resilience.agent.protocols.http;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A message's headers in the one form that all clients share. Names match in any letter case. */
public final class HeaderMap extends TreeMap<String, List<String>> {
  private static final long serialVersionUID = 1;

  public HeaderMap() {
    super(String.CASE_INSENSITIVE_ORDER);
  }

  public static HeaderMap copyOf(Map<String, List<String>> headers) {
    HeaderMap copy = new HeaderMap();
    headers.forEach(copy::addAll);
    return copy;
  }

  /** Reads the headers of a client that has an object for each. */
  public static <H> HeaderMap of(
      H[] headers, Function<H, String> name, Function<H, @Nullable String> value) {
    return of(headers.length, i -> name.apply(headers[i]), i -> value.apply(headers[i]));
  }

  /** Reads the headers of a client that numbers them. */
  public static HeaderMap of(
      int count, IntFunction<String> name, IntFunction<@Nullable String> value) {
    HeaderMap all = new HeaderMap();
    for (int i = 0; i < count; i++) {
      all.add(name.apply(i), value.apply(i));
    }
    return all;
  }

  /** Replaces the values of a header. */
  public HeaderMap with(String name, String value) {
    remove(name);
    add(name, value);
    return this;
  }

  public void add(String name, @Nullable String value) {
    computeIfAbsent(name, key -> new ArrayList<>()).add(value == null ? "" : value);
  }

  /** Leaves out values with no name, which is how HttpURLConnection lists the status line. */
  public void addAll(@Nullable String name, List<String> values) {
    if (name != null) {
      values.forEach(value -> add(name, value));
    }
  }

  /** Adds a header that the client works out from the body, unless the application has set it. */
  public HeaderMap orImplied(String name, @Nullable String value) {
    if (value != null && !containsKey(name)) {
      add(name, value);
    }
    return this;
  }

  public @Nullable String first(String name) {
    List<String> values = get(name);
    return values == null ? null : values.get(0);
  }

  public void forEachValue(BiConsumer<String, String> action) {
    forEach((name, values) -> values.forEach(value -> action.accept(name, value)));
  }

  /** Returns a copy without the headers that frame a body, which some clients refuse to be told. */
  public HeaderMap withoutFraming() {
    HeaderMap copy = copyOf(this);
    copy.remove("Content-Length");
    copy.remove("Transfer-Encoding");
    return copy;
  }
}
