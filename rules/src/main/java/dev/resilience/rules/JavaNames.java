package dev.resilience.rules;

/** The spelling of class and method names. */
public final class JavaNames {
  private JavaNames() {}

  /** Whether the text is identifiers joined by dots, in which the extra characters may stand. */
  public static boolean isDotted(String text, String extra) {
    boolean atStart = true;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean fits =
          atStart
              ? Character.isJavaIdentifierStart(c)
              : c == '.'
                  || (Character.isJavaIdentifierPart(c) && !Character.isIdentifierIgnorable(c));
      if (!fits && extra.indexOf(c) < 0) {
        return false;
      }
      atStart = c == '.';
    }
    return !atStart;
  }
}
