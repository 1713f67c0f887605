package dev.resilience.agent.protocols.sql;

import java.util.regex.Pattern;

/** Finds the rarer ways in which MySQL and its like keep a value on a connection, or lose one. */
public final class SessionValues {
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?i)@[\\w$.`'\"]+\\s*:=|\\binto\\s+@|\\bset\\s*\\(\\s*@");
  private static final Pattern EARLIER_RESULT =
      Pattern.compile(
          "(?i)\\b(last_insert_id|scope_identity|found_rows|row_count)\\s*\\(\\s*\\)|@@(identity|last_insert_id)");
  private static final Pattern WAIT =
      Pattern.compile("(?i)\\b(get_lock|sleep|benchmark|\\w+_wait|wait_for_\\w+)\\s*\\(");

  private SessionValues() {}

  /** Whether a user variable is assigned on the way, which no rollback undoes. */
  static boolean areAssignedIn(String text) {
    return ASSIGNMENT.matcher(text).find();
  }

  /** Whether the text asks for something that an earlier statement has left, such as its key. */
  public static boolean asksForEarlierResult(String text) {
    return EARLIER_RESULT.matcher(text).find();
  }

  /** Whether the text calls a function that answers a cancel with a value, and with no error. */
  public static boolean mayHideCancel(String text) {
    return WAIT.matcher(text).find();
  }
}
