package dev.resilience.rules.read;

/** What an HTTP header may hold, so that no text in the file can start another header. */
final class Headers {
  private Headers() {}

  static void check(String name, String value) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c > '~' || !(Character.isLetterOrDigit(c) || "!#$%&'*+-.^_`|~".indexOf(c) >= 0)) {
        throw new IllegalArgumentException(
            "a header's name has no spaces, separators or characters outside ASCII");
      }
    }
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c > '~' || (c < ' ' && c != '\t')) {
        throw new IllegalArgumentException("a header's value is one line of printable ASCII");
      }
    }
  }
}
