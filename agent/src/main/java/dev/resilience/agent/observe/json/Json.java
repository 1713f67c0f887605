package dev.resilience.agent.observe.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One JSON object, built member by member. Its text is one line of ASCII. */
public final class Json {
  private static final JsonFactory JACKSON =
      JsonFactory.builder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
          .build();

  static {
    // This initializes Jackson's classes too, which a first use in a full heap would break.
    String unused = new Json().add("text", "\n").add("number", 1).toString();
  }

  private final Map<String, Object> members = new LinkedHashMap<>();

  /**
   * Adds a string, a number, a boolean, an object or a list of them. Null and NaN leave the member
   * out, and NaN in a list is written as null.
   */
  public Json add(String name, @Nullable Object value) {
    if (value != null && !value.equals(Double.NaN)) {
      members.put(name, value);
    }
    return this;
  }

  /** Adds a list with one object for each item. */
  public <T> Json addEach(String name, Collection<T> items, Function<T, Json> describe) {
    List<Json> all = new ArrayList<>();
    for (T item : items) {
      all.add(describe.apply(item));
    }
    return add(name, all);
  }

  private static void write(Object value, JsonGenerator out) throws IOException {
    if (value instanceof Json) {
      out.writeStartObject();
      for (Map.Entry<String, Object> member : ((Json) value).members.entrySet()) {
        out.writeFieldName(member.getKey());
        write(member.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof List) {
      out.writeStartArray();
      for (Object element : (List<?>) value) {
        write(element, out);
      }
      out.writeEndArray();
    } else {
      out.writeObject(value instanceof Number ? rounded(((Number) value).doubleValue()) : value);
    }
  }

  /** A number has at most three decimals, and a whole number has none. */
  private static @Nullable Number rounded(double value) {
    if (value == Math.rint(value)) {
      return (long) value;
    }
    return Double.isNaN(value) ? null : Math.rint(value * 1000) / 1000;
  }

  @Override
  public String toString() {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JACKSON.createGenerator(text)) {
      write(this, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
