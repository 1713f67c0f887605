package dev.resilience.agent.protocols.sql;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The words of one statement in some SQL, without comments, quoted text and punctuation. */
final class SqlWords {
  private static final int LOWER_CASE_BIT = 0x20;

  private final String sql;
  private int at;
  private boolean started;
  private boolean passedQuotedCall;
  private boolean passedUnsureComment;

  SqlWords(String sql, int from) {
    this.sql = sql;
    this.at = from;
  }

  boolean hasMore() {
    while (at < sql.length() && sql.charAt(at) != ';' && !isWordPart(sql.charAt(at))) {
      char c = sql.charAt(at);
      // Only before the verb is # sure to begin a comment. PostgreSQL has it as an operator.
      if (c == ' ' || c == ',') {
        at++; // These are by far the most common, and begin nothing.
      } else if (sql.startsWith("--", at) || (c == '#' && !started)) {
        passedUnsureComment |= started && at + 2 < sql.length() && sql.charAt(at + 2) > ' ';
        at = after("\n", at);
      } else if (sql.startsWith("/*!", at)) {
        at += 3; // MySQL runs what such a comment holds after its version number.
        while (at < sql.length() && Character.isDigit(sql.charAt(at))) {
          at++;
        }
      } else if (sql.startsWith("/*", at)) {
        at = after("*/", at + 2);
      } else if (sql.startsWith("$$", at)) {
        at = after("$$", at + 2);
      } else if (c == '\'' || c == '"' || c == '`') {
        at = after(String.valueOf(c), at + 1);
        passedQuotedCall |= c != '\'' && isBeforeParenthesis();
      } else {
        passedUnsureComment |= c == '#';
        at++;
      }
    }
    return at < sql.length() && sql.charAt(at) != ';';
  }

  /** Returns the next word in upper case, or an empty string at the statement's end. */
  String next() {
    return hasMore() ? sql.substring(at, skipWord()).toUpperCase(Locale.ROOT) : "";
  }

  /** Whether the next word is one of these, which are in upper case. It does not move past it. */
  boolean nextIsAmong(String[] words) {
    if (hasMore()) {
      int first = sql.charAt(at) & ~LOWER_CASE_BIT;
      for (String word : words) {
        if (word.charAt(0) == first && nextIs(word)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean nextIs(String word) {
    int end = at + word.length();
    for (int i = at; i < end; i++) {
      if (i == sql.length() || (sql.charAt(i) & ~LOWER_CASE_BIT) != word.charAt(i - at)) {
        return false;
      }
    }
    return end == sql.length() || !isWordPart(sql.charAt(end));
  }

  /**
   * Moves past the word that {@link #hasMore} has found, and returns it in upper case only if a
   * parenthesis follows. That spares a long query a string for each of its words.
   */
  @Nullable String nextIfCalled() {
    int start = at;
    skipWord();
    if (!isBeforeParenthesis()) {
      return null;
    }
    // A schema's own function may have the name of a built-in one.
    boolean isQualified =
        start > 0
            && sql.charAt(start - 1) == '.'
            && !sql.startsWith("pg_catalog.", start - "pg_catalog.".length());
    return sql.substring(isQualified ? start - 1 : start, at).toUpperCase(Locale.ROOT);
  }

  private boolean isBeforeParenthesis() {
    int next = at;
    while (next < sql.length()) {
      char c = sql.charAt(next);
      if (Character.isWhitespace(c) || c == ']') {
        next++;
      } else if (sql.startsWith("/*", next)) {
        next = after("*/", next + 2);
      } else if (sql.startsWith("--", next)) {
        next = after("\n", next);
      } else {
        return c == '(';
      }
    }
    return false;
  }

  /** Whether a quoted name, which is not among the words, stood before a parenthesis. */
  boolean hasPassedQuotedCall() {
    return passedQuotedCall;
  }

  /**
   * Whether it has passed a {@code #}, or {@code --} with no space, which MySQL reads otherwise.
   */
  boolean hasPassedUnsureComment() {
    return passedUnsureComment;
  }

  /** The first group of a pattern that matches right after the last word, or null. */
  @Nullable String following(Pattern pattern) {
    Matcher matcher = pattern.matcher(sql).region(at, sql.length());
    return matcher.lookingAt() ? matcher.group(1) : null;
  }

  /** Makes a set of the words in a text, which has a space between each two. */
  static Set<String> setOf(String words) {
    return new HashSet<>(Arrays.asList(words.split(" ", -1)));
  }

  String peek() {
    return new SqlWords(sql, at).next();
  }

  @Nullable SqlWords nextStatement() {
    while (hasMore()) {
      skipWord();
    }
    return at < sql.length() ? new SqlWords(sql, at + 1) : null;
  }

  private int skipWord() {
    started = true;
    while (at < sql.length() && isWordPart(sql.charAt(at))) {
      at++;
    }
    return at;
  }

  private int after(String end, int from) {
    int found = sql.indexOf(end, from);
    return found < 0 ? sql.length() : found + end.length();
  }

  private static boolean isWordPart(char c) {
    return Character.isLetterOrDigit(c) || c == '_';
  }
}
