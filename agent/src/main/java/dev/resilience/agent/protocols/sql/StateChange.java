package dev.resilience.agent.protocols.sql;

import java.util.Locale;
import java.util.Set;

/** What some SQL does to the state of its connection, such as its schema, role or variables. */
public enum StateChange {
  NONE(false),

  /** Sets or resets something to a constant, so the same text does the same on a new connection. */
  SETTING(true),

  /** Sets something to a value that the text alone does not give. */
  COMPUTED_SETTING(true),

  /** Drops something that the connection had, such as a cursor or a temporary table. */
  TIDYING(true),

  /** Leaves something on the connection as a part of other work, such as a temporary table. */
  OTHER(false);

  private static final Set<String> SETTING_VERBS =
      SqlWords.setOf("SET RESET USE DISCARD PRAGMA REVERT");
  private static final Set<String> TIDYING_VERBS =
      SqlWords.setOf("DEALLOCATE UNLISTEN CLOSE DETACH");
  private static final Set<String> LASTING_VERBS = SqlWords.setOf("LISTEN PREPARE ATTACH HANDLER");

  /** After SET, these words begin work that ends with the statement or with its transaction. */
  private static final Set<String> PASSING =
      SqlWords.setOf("LOCAL TRANSACTION CONSTRAINTS STATEMENT");

  /** After SET, these words change the server and not the connection. */
  private static final Set<String> OF_THE_SERVER =
      SqlWords.setOf("GLOBAL PERSIST PERSIST_ONLY PASSWORD");

  private static final Set<String> SETTING_ROUTINES =
      SqlWords.setOf(
          "SET_CONFIG SP_SET_SESSION_CONTEXT SP_UNSETAPPROLE DBMS_SESSION DBMS_APPLICATION_INFO");

  /** Whether it may put back what an earlier statement set. The text cannot tell which it does. */
  final boolean mayReset;

  StateChange(boolean mayReset) {
    this.mayReset = mayReset;
  }

  static StateChange in(String text, Dialect dialect, boolean amongOthers) {
    StateChange found = null;
    for (SqlWords words = new SqlWords(text, 0); words != null; words = words.nextStatement()) {
      if (words.hasMore() && !words.peek().equals("END")) {
        StateChange one = inOne(words, text, dialect);
        found = found == null ? one : found.and(one);
      }
    }
    return found == null ? NONE : amongOthers ? found.and(NONE) : found;
  }

  /** A script is a setting only if all its statements are. */
  private StateChange and(StateChange next) {
    if (this == next) {
      return this;
    }
    if (mayReset && next.mayReset) {
      return COMPUTED_SETTING;
    }
    return (this == NONE || this == TIDYING) && (next == NONE || next == TIDYING) ? NONE : OTHER;
  }

  private static StateChange inOne(SqlWords words, String text, Dialect dialect) {
    String verb = words.next();
    String second = words.peek();
    boolean temporary =
        second.equals("TEMP")
            || second.equals("TEMPORARY")
            || second.equals("LOCAL")
            || (dialect == Dialect.SQL_SERVER && text.contains(" #"));
    if (verb.equals("SET") && (PASSING.contains(second) || OF_THE_SERVER.contains(second))) {
      return NONE;
    }
    if (SETTING_VERBS.contains(verb) || (verb.equals("ALTER") && second.equals("SESSION"))) {
      return ofSetting(words, text);
    }
    if (TIDYING_VERBS.contains(verb)
        || (verb.equals("DROP") && (temporary || second.equals("PREPARE")))) {
      return TIDYING;
    }
    if ((verb.equals("CREATE") && temporary)
        || (LASTING_VERBS.contains(verb) && !second.equals("TRANSACTION"))) {
      return OTHER;
    }
    boolean fromTable = false;
    boolean sets = SETTING_ROUTINES.contains(verb);
    while (words.hasMore()) {
      String word = words.next();
      sets |= SETTING_ROUTINES.contains(word);
      fromTable |= word.equals("FROM");
      if (word.equals("INTO") && (temporary || words.peek().startsWith("TEMP"))) {
        return OTHER;
      }
    }
    if (!sets || (dialect == Dialect.POSTGRESQL && endsWithTransaction(text))) {
      return NONE;
    }
    return fromTable ? OTHER : COMPUTED_SETTING;
  }

  /** PostgreSQL's set_config takes that as its last argument. */
  private static boolean endsWithTransaction(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    return lower.contains("true") && !lower.contains("false");
  }

  private static StateChange ofSetting(SqlWords words, String text) {
    while (words.hasMore()) {
      String word = words.next();
      if (word.equals("SELECT") || word.equals("EXEC") || Writes.VERBS.contains(word)) {
        return OTHER;
      }
    }
    int value = text.indexOf('=');
    boolean computed =
        text.contains("(") || text.contains("?") || (value >= 0 && text.indexOf('@', value) >= 0);
    return computed ? COMPUTED_SETTING : SETTING;
  }
}
