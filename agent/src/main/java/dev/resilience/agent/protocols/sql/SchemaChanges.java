package dev.resilience.agent.protocols.sql;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds changes to the schema, which a stop could leave half made. */
public final class SchemaChanges {
  private static final Set<String> VERBS =
      SqlWords.setOf(
          "CREATE ALTER DROP TRUNCATE RENAME COMMENT GRANT REVOKE REINDEX CLUSTER OPTIMIZE REPAIR");

  /** These words after the verb say that only the connection's own state changes. */
  private static final Set<String> OF_THE_SESSION = SqlWords.setOf("SESSION TEMP TEMPORARY");

  /** The verbs of procedural code, which often holds its statements in quotes. */
  static final Set<String> CODE = SqlWords.setOf("DO BEGIN DECLARE IF EXEC EXECUTE CALL PREPARE");

  private static final Pattern IN_CODE =
      Pattern.compile(
          "(?i)\\bsp_rename\\b|\\b(create|alter|drop|truncate|rename)\\s+(\\w+\\s+){0,2}"
              + "(table|index|view|sequence|type|schema|trigger|function|procedure|constraint)\\b");

  private SchemaChanges() {}

  static boolean areIn(String text, Dialect dialect) {
    boolean hasCode = dialect == Dialect.SQL_SERVER; // Its statements need no semicolon between.
    for (SqlWords words = new SqlWords(text, 0); words != null; words = words.nextStatement()) {
      String verb = verbOf(words);
      // MySQL's EXECUTE runs a text that is not in sight, and migrations use it for their changes.
      if (dialect == Dialect.MYSQL && verb.equals("EXECUTE")) {
        return true;
      }
      if (VERBS.contains(verb) && !OF_THE_SESSION.contains(words.next())) {
        return true;
      }
      hasCode |= CODE.contains(verb);
    }
    return hasCode && IN_CODE.matcher(text).find();
  }

  /** Reads past MariaDB's {@code SET STATEMENT ... FOR}. */
  private static String verbOf(SqlWords words) {
    String verb = words.next();
    if (!verb.equals("SET") || !words.peek().equals("STATEMENT")) {
      return verb;
    }
    while (words.hasMore() && !verb.equals("FOR")) {
      verb = words.next();
    }
    return words.next();
  }

  /** Whether a pattern for statement text names schema changes, as {@code create index*} does. */
  public static boolean areNamedBy(String pattern) {
    for (String word : pattern.toUpperCase(Locale.ROOT).split("\\W+", -1)) {
      if (VERBS.contains(word) || word.equals("INDEX") || word.equals("TABLE")) {
        return true;
      }
    }
    return false;
  }
}
