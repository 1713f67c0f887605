package dev.resilience.rules.read;

import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.scanner.Scanner;
import org.yaml.snakeyaml.scanner.ScannerImpl;
import org.yaml.snakeyaml.tokens.Token;

/**
 * A no-break space comes with text copied from a web page, and cannot be seen. YAML takes it for a
 * letter, so a key beside it silently becomes another key, or part of a value.
 */
public final class NoBreakSpace {
  public static final String RETYPE =
      "this line has a no-break space; type a plain space in its place";

  static final char CHARACTER = 0xA0;

  private NoBreakSpace() {}

  /**
   * The index of the first one that stands between YAML's tokens, or -1. Those inside a value or a
   * comment are harmless.
   */
  public static int misplacedIn(String text) {
    if (text.indexOf(CHARACTER) < 0) {
      return -1;
    }
    Scanner asItLooks =
        new ScannerImpl(new StreamReader(text.replace(CHARACTER, ' ')), new LoaderOptions());
    int index = 0;
    int codePoints = 0;
    int brackets = 0;
    try {
      // The scanner slows down with each open bracket, and the parser refuses that many anyway.
      while (brackets <= YamlDocument.MOST_LEVELS && asItLooks.checkToken()) {
        Token token = asItLooks.getToken();
        boolean inComment = false;
        for (; codePoints < token.getEndMark().getIndex(); codePoints++) {
          int next = text.codePointAt(index);
          inComment = next == '#' || (inComment && next != '\n' && next != '\r');
          if (next == CHARACTER && !inComment && codePoints < token.getStartMark().getIndex()) {
            return index;
          }
          index += Character.charCount(next);
        }
        brackets += opened(token.getTokenId());
      }
    } catch (YAMLException | IllegalArgumentException anotherFault) {
      return -1;
    }
    return -1;
  }

  private static int opened(Token.ID token) {
    if (token == Token.ID.FlowMappingStart || token == Token.ID.FlowSequenceStart) {
      return 1;
    }
    return token == Token.ID.FlowMappingEnd || token == Token.ID.FlowSequenceEnd ? -1 : 0;
  }
}
