package dev.resilience.agent.observe.log;

import org.jspecify.annotations.Nullable;

/** One JSON object, written member by member. The result is ASCII, and safe inside a page. */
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
