package dev.resilience.rules.importer;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spring's profile expressions, as in {@code prod & !(eu | us)}. */
final class ProfileExpression {
  private static final Pattern TOKEN = Pattern.compile("[()&|!]|[^()&|!\\s]+");
  private static final int MOST_TOKENS = 200;

  private final Deque<String> tokens = new ArrayDeque<>();
  private final Property source;
  private final Collection<String> active;

  private ProfileExpression(Property source, Collection<String> active) {
    this.source = source;
    this.active = active;
  }

  /** Whether one of the listed expressions holds. */
  static boolean matches(Property source, Collection<String> active) throws ImportException {
    // The old spring.profiles key wants all of its negated entries, and one of the others.
    boolean old = source.path().size() == 2;
    boolean any = false;
    boolean asked = false;
    for (String item : source.items()) {
      boolean holds = new ProfileExpression(source, active).evaluate(item);
      if (old && item.startsWith("!")) {
        if (!holds) {
          return false;
        }
      } else {
        asked = true;
        any |= holds;
      }
    }
    return any || !asked;
  }

  private boolean evaluate(String text) throws ImportException {
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      tokens.add(token.group());
    }
    if (tokens.size() > MOST_TOKENS) {
      throw malformed();
    }
    boolean holds = expression();
    if (!tokens.isEmpty()) {
      throw malformed();
    }
    return holds;
  }

  private boolean expression() throws ImportException {
    boolean holds = operand();
    String operator = "&".equals(tokens.peek()) ? "&" : "|";
    while (operator.equals(tokens.peek())) {
      tokens.remove();
      boolean next = operand();
      holds = operator.equals("&") ? holds && next : holds || next;
    }
    return holds;
  }

  private boolean operand() throws ImportException {
    String token = tokens.poll();
    if (token == null || "&|)".contains(token)) {
      throw malformed();
    }
    if (token.equals("!")) {
      return !operand();
    }
    if (!token.equals("(")) {
      return active.contains(token);
    }
    boolean holds = expression();
    if (!")".equals(tokens.poll())) {
      throw malformed();
    }
    return holds;
  }

  private ImportException malformed() {
    return source.expected("a profile expression, as in prod & (eu | us)");
  }
}
