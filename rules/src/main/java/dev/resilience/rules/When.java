package dev.resilience.rules;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Conditions that narrow a rule. All of them must hold. */
public final class When {
  public final @Nullable Glob thread;

  /** By header name as written. Only HTTP, gRPC and inbound rules have any. */
  public final Map<String, Glob> header;

  /** A pattern for a statement's text, in the form that {@link #comparable} gives. */
  public final @Nullable Glob sql;

  public When(@Nullable Glob thread, Map<String, Glob> header, @Nullable String sql) {
    this.sql = sql == null ? null : Glob.of(comparable(sql));
    this.thread = thread;
    this.header = Collections.unmodifiableMap(new LinkedHashMap<>(header));
  }

  /** Whether a statement's text meets the condition. A call that has no text does not. */
  public boolean holdsFor(@Nullable String statement) {
    return sql == null || (statement != null && sql.matches(comparable(statement)));
  }

  /** The text in lower case, with one space for each run of white space and none at its ends. */
  private static String comparable(String text) {
    StringBuilder plain = new StringBuilder(text.length());
    boolean afterSpace = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (!Character.isWhitespace(c)) {
        if (afterSpace && plain.length() > 0) {
          plain.append(' ');
        }
        plain.append(Character.toLowerCase(c));
      }
      afterSpace = Character.isWhitespace(c);
    }
    return plain.toString();
  }
}
