package dev.resilience.agent.observe.log;

import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** One JSON object, written member by member. The result is one line of ASCII. */
public final class Json {
  private final StringBuilder text = new StringBuilder("{");

  /** A null value leaves the member out. */
  public Json add(String name, @Nullable String value) {
    if (value != null) {
      quote(name).append(':');
      quote(value).append(',');
    }
    return this;
  }

  /** NaN leaves the member out. */
  public Json add(String name, double value) {
    if (!Double.isNaN(value)) {
      quote(name).append(':').append(number(value)).append(',');
    }
    return this;
  }

  public Json add(String name, boolean value) {
    quote(name).append(':').append(value).append(',');
    return this;
  }

  public Json add(String name, Json object) {
    quote(name).append(':').append(object).append(',');
    return this;
  }

  public Json add(String name, List<Json> objects) {
    quote(name).append(':').append(objects).append(',');
    return this;
  }

  /** NaN is written as null. */
  public Json add(String name, double[] values) {
    StringJoiner array = new StringJoiner(",", "[", "]");
    for (double value : values) {
      array.add(Double.isNaN(value) ? "null" : number(value));
    }
    quote(name).append(':').append(array).append(',');
    return this;
  }

  /** To three decimals. */
  private static String number(double value) {
    return value == Math.rint(value)
        ? Long.toString((long) value)
        : Double.toString(Math.rint(value * 1000) / 1000);
  }

  private StringBuilder quote(String value) {
    text.append('"');
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == '"' || c == '\\') {
        text.append('\\').append(c);
      } else if (c < ' ' || c > '~') {
        text.append(Lines.escape(c));
      } else {
        text.append(c);
      }
    }
    return text.append('"');
  }

  @Override
  public String toString() {
    return text.substring(0, Math.max(1, text.length() - 1)) + "}";
  }
}
