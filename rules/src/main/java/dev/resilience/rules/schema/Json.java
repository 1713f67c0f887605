package dev.resilience.rules.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes the schema's maps, lists and scalars as indented JSON. */
final class Json {
  private Json() {}

  static String write(Object value) {
    return write(value, "\n") + "\n";
  }

  private static String write(Object value, String indent) {
    String inner = indent + "  ";
    List<String> parts = new ArrayList<>();
    if (value instanceof Map) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        parts.add(write(entry.getKey(), inner) + ": " + write(entry.getValue(), inner));
      }
      return "{" + inner + String.join("," + inner, parts) + indent + "}";
    }
    if (value instanceof List) {
      for (Object item : (List<?>) value) {
        parts.add(write(item, inner));
      }
      return "[" + inner + String.join("," + inner, parts) + indent + "]";
    }
    return value instanceof String ? Spelling.quoted((String) value) : Spelling.of(value);
  }
}
