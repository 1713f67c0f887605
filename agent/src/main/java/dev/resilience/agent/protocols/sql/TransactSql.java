package dev.resilience.agent.protocols.sql;

import java.util.Set;

/** Reads SQL Server's dialect, in which one statement may follow another with no semicolon. */
final class TransactSql {
  /** Each may begin a statement that reads or changes something. */
  private static final Set<String> VERBS =
      SqlWords.setOf(
          "SELECT INSERT UPDATE DELETE MERGE EXEC EXECUTE CREATE ALTER DROP TRUNCATE BULK WHILE GOTO"
              + " SEND RECEIVE DBCC");

  private static final Set<String> AFTER_BEGIN = SqlWords.setOf("TRAN TRANSACTION DISTRIBUTED");

  private TransactSql() {}

  static SqlKind of(String sql) {
    int verbs = 0;
    boolean onlyReads = true;
    boolean begins = false;
    SqlKind control = null;
    String previous = "";
    for (SqlWords words = new SqlWords(sql, 0); words != null; words = words.nextStatement()) {
      while (words.hasMore()) {
        String word = words.next();
        if (previous.equals("BEGIN") && AFTER_BEGIN.contains(word)) {
          begins = true;
          control = SqlKind.BEGIN;
        } else if (word.equals("COMMIT") || word.equals("ROLLBACK")) {
          control = word.equals("COMMIT") ? SqlKind.COMMIT : SqlKind.ROLLBACK;
        } else if (VERBS.contains(word)) {
          verbs++;
          onlyReads &= word.equals("SELECT");
        }
        onlyReads &= !word.equals("INTO");
        previous = word;
      }
    }
    if (control == null) {
      SqlKind usual = SqlKind.of(sql);
      return usual == SqlKind.PLAIN && verbs > 1 && !onlyReads ? SqlKind.OTHER : usual;
    }
    return control != SqlKind.BEGIN && (begins || verbs > 0) ? SqlKind.SCRIPT_THAT_ENDS : control;
  }
}
