package dev.resilience.agent;

import java.util.List;
import java.util.Random;

/** Seeded edits of an HTTP message, for the parsers' fuzz tests. */
public final class Damage {
  private static final List<String> PIECES =
      List.of(
          "",
          " ",
          "\t",
          "\r",
          "\n",
          "\r\n\r\n",
          "\0",
          "\u0085",
          "\u00ff",
          ":",
          ";",
          "?",
          "&",
          "=",
          "%",
          "%-1",
          "%ff",
          "+",
          "-",
          "0",
          "-1",
          "100",
          "7fffffff",
          "4294967296",
          "9".repeat(30),
          "a".repeat(5000),
          "HTTP/1.1 ",
          "Content-Length: ",
          "Transfer-Encoding: chunked\r\n");

  private Damage() {}

  public static String to(String message, long seed) {
    Random random = new Random(seed);
    StringBuilder text = new StringBuilder(message);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(text.length());
      text.replace(at, at + random.nextInt(4), PIECES.get(random.nextInt(PIECES.size())));
    }
    return text.toString();
  }
}
