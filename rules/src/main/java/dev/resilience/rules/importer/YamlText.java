package dev.resilience.rules.importer;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes users' text so that it stays text. All of it is ASCII, so no console can garble it. */
final class YamlText {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z][\\w.$-]*");
  private static final Pattern KEYWORD = Pattern.compile("(?i)null|true|false|yes|no|on|off");
  private static final int WIDTH = 110;

  private YamlText() {}

  static boolean isKeyword(String text) {
    return KEYWORD.matcher(text).matches();
  }

  static String scalar(String text) {
    return PLAIN.matcher(text).matches() && !isKeyword(text)
        ? text
        : '"' + ascii(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  static String list(List<String> items) {
    return items.stream().map(YamlText::scalar).collect(Collectors.joining(", ", "[", "]"));
  }

  /** Adds a comment in lines that start with the prefixes, and that still fit once indented. */
  static void comment(
      List<String> lines, int indent, String firstPrefix, String nextPrefix, String text) {
    StringBuilder line = new StringBuilder(firstPrefix);
    for (String word : ascii(text).split(" ", -1)) {
      if (indent + line.length() + word.length() >= WIDTH && line.length() > nextPrefix.length()) {
        lines.add(line.toString());
        line = new StringBuilder(nextPrefix);
      }
      line.append(' ').append(word);
    }
    lines.add(line.toString());
  }

  private static String ascii(String text) {
    StringBuilder ascii = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      ascii.append(c >= ' ' && c <= '~' ? String.valueOf(c) : String.format("\\u%04x", (int) c));
    }
    return ascii.toString();
  }
}
