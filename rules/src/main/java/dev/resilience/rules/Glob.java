package dev.resilience.rules;

/** Text with wildcards. Matching never backtracks, so its time is linear in the text's length. */
public final class Glob {
  private static final char NO_SEPARATOR = 0;

  /** Stands for {@code **} in {@link #tokens}. It is a noncharacter, which YAML does not allow. */
  private static final char ANY = 0xFFFF;

  private final String pattern;
  private final String tokens;
  private final char separator;

  /** How many tokens at each end are literal text that every match has. */
  private final int head;

  private final int tail;

  private Glob(String pattern, char separator) {
    this.pattern = pattern;
    this.separator = separator;
    StringBuilder read = new StringBuilder();
    int first = -1;
    int last = -1;
    for (int i = 0; i < pattern.length(); i++) {
      char c = pattern.charAt(i);
      if (c != '*') {
        read.append(c);
      } else if (i > 0 && pattern.charAt(i - 1) == '*') {
        read.setCharAt(last, ANY);
      } else {
        last = read.length();
        first = first < 0 ? last : first;
        read.append(separator == NO_SEPARATOR ? ANY : '*');
      }
    }
    tokens = read.toString();
    if (first < 0) {
      head = tokens.length();
      tail = 0;
    } else {
      head = first > 0 && isOptional(first - 1) ? first - 1 : first;
      boolean separatorIsOptional =
          last + 1 < tokens.length() && isOptional(last > 0 ? last - 1 : 0);
      tail = tokens.length() - last - (separatorIsOptional ? 2 : 1);
    }
  }

  /** A pattern in which {@code *} matches anything. */
  public static Glob of(String pattern) {
    return new Glob(pattern, NO_SEPARATOR);
  }

  /** {@code *} stays within a path segment and {@code **} is any number of segments. */
  public static Glob ofPath(String pattern) {
    return new Glob(pattern, '/');
  }

  /** {@code *} stays within a name and {@code **} crosses dots. A {@code $} reads as a dot. */
  public static Glob ofType(String pattern) {
    return new Glob(pattern.replace('$', '.'), '.');
  }

  public boolean matches(String text) {
    int length = text.length();
    if (isExact() ? length != head : length < head + tail) {
      return false;
    }
    for (int i = 1; i <= tail; i++) {
      if (charAt(text, length - i) != tokens.charAt(tokens.length() - i)) {
        return false;
      }
    }
    for (int i = 0; i < head; i++) {
      if (charAt(text, i) != tokens.charAt(i)) {
        return false;
      }
    }
    int middle = tokens.length() - head - tail;
    return middle == 0
        || (middle == 1 && tokens.charAt(head) == ANY)
        || matchesMiddle(text, middle);
  }

  /** Walks the text once, keeping every place in the pattern that it may have reached. */
  private boolean matchesMiddle(String text, int size) {
    boolean[] reached = new boolean[size + 1];
    reached[0] = true;
    if (head == 0 && tokens.charAt(0) == ANY && isOptional(0)) {
      reached[2] = true;
    }
    skipWildcards(reached);
    for (int at = head; at < text.length() - tail; at++) {
      char c = charAt(text, at);
      reached[size] = false;
      for (int i = size - 1; i >= 0; i--) {
        if (reached[i]) {
          char token = tokens.charAt(head + i);
          reached[i] = token == ANY || (token == '*' && c != separator);
          reached[i + 1] |= token == c;
        }
      }
      skipWildcards(reached);
    }
    return reached[size];
  }

  private void skipWildcards(boolean[] reached) {
    for (int i = 0; i < reached.length - 1; i++) {
      if (reached[i]) {
        char token = tokens.charAt(head + i);
        if (token == ANY || token == '*') {
          reached[i + 1] = true;
        } else if (isOptional(head + i)) {
          reached[i + 2] = true;
        }
      }
    }
  }

  /** Whether the two tokens here are a whole {@code **} segment and its separator. */
  private boolean isOptional(int at) {
    if (separator == NO_SEPARATOR || at + 1 >= tokens.length()) {
      return false;
    }
    if (tokens.charAt(at) == ANY) {
      return at == 0 && tokens.charAt(1) == separator;
    }
    return tokens.charAt(at) == separator
        && tokens.charAt(at + 1) == ANY
        && (at + 2 == tokens.length() ? separator == '/' : tokens.charAt(at + 2) == separator);
  }

  private char charAt(String text, int at) {
    char c = text.charAt(at);
    return c == '$' && separator == '.' ? '.' : c;
  }

  public boolean isExact() {
    return head == tokens.length();
  }

  /** True only if this matches all that the other does. It may miss an intricate case. */
  public boolean covers(Glob other) {
    if (other.isExact()) {
      return matches(other.pattern);
    }
    int star = pattern.indexOf('*');
    return tokens.equals(other.tokens)
        || (star >= 0
            && star == tokens.length() - 1
            && tokens.charAt(star) == ANY
            && other.pattern.regionMatches(0, pattern, 0, star));
  }

  @Override
  public String toString() {
    return pattern;
  }
}
