package dev.resilience.rules.read;

/**
 * Fills in <code>${NAME}</code> and <code>${NAME:default}</code> from system properties, else the
 * environment.
 */
final class Placeholders {
  private static final int MOST_NESTED = 10;

  /** What is left for the whole file, in characters. */
  private long allowance = 10L * YamlDocument.MOST_BYTES;

  private final HeapAllowance heap;

  Placeholders(HeapAllowance heap) {
    this.heap = heap;
  }

  static boolean occurIn(String text) {
    return text.contains("${");
  }

  /**
   * Throws an IllegalArgumentException that quotes no value. What is filled in is not read again.
   */
  String fill(String text) {
    return occurIn(text) ? fill(text, 0) : text;
  }

  private String fill(String text, int depth) {
    if (depth > MOST_NESTED) {
      throw new IllegalArgumentException("defaults are nested more than " + MOST_NESTED + " deep");
    }
    heap.takeForText(text);
    StringBuilder filled = new StringBuilder();
    int from = 0;
    for (int start = text.indexOf("${"); start >= 0; start = text.indexOf("${", from)) {
      if (start > from && text.charAt(start - 1) == '$') {
        filled.append(text, from, start).append('{');
        from = start + 2;
      } else {
        int end = closingBrace(text, start + 2);
        filled.append(text, from, start).append(valueOf(text.substring(start + 2, end), depth));
        from = end + 1;
      }
    }
    return filled.append(text, from, text.length()).toString();
  }

  private String valueOf(String placeholder, int depth) {
    int colon = placeholder.indexOf(':');
    String name = (colon < 0 ? placeholder : placeholder.substring(0, colon)).trim();
    if (name.isEmpty()) {
      throw new IllegalArgumentException("${} needs a name");
    }
    String value = System.getProperty(name);
    value = value == null ? System.getenv(name) : value;
    if (value == null) {
      if (colon < 0) {
        throw new IllegalArgumentException(
            "no system property or environment variable is named "
                + Problems.quote(name)
                + "; set it, or write ${NAME:default}");
      }
      return fill(placeholder.substring(colon + 1), depth + 1);
    }
    heap.takeForText(value);
    allowance -= value.length();
    if (allowance < 0) {
      throw new IllegalArgumentException(
          "with its ${...} values filled in, the file is larger than 30 MB");
    }
    return value;
  }

  private static int closingBrace(String text, int from) {
    int open = 1;
    for (int i = from; i < text.length(); i++) {
      open += text.charAt(i) == '{' ? 1 : text.charAt(i) == '}' ? -1 : 0;
      if (open == 0) {
        return i;
      }
    }
    throw new IllegalArgumentException(
        "a ${ is never closed; write $${ for those two characters themselves");
  }
}
