package dev.resilience.agent.protocols.sql;

import java.util.Set;
import java.util.regex.Pattern;

/** Tells the SQL that is sure to only read from the SQL that may write. */
final class Writes {
  static final Set<String> VERBS = SqlWords.setOf("INSERT UPDATE DELETE MERGE REPLACE UPSERT");

  /** The verbs of statements that change no data, unless a later word says otherwise. */
  private static final Set<String> HARMLESS_VERBS =
      SqlWords.setOf("SELECT WITH VALUES TABLE SHOW DESCRIBE DESC EXPLAIN SET RESET USE");

  /** The words with which a query writes or locks rows, or another statement follows it. */
  private static final String[] WRITING_WORDS =
      ("INSERT UPDATE DELETE MERGE UPSERT INTO SHARE UPDLOCK XLOCK HOLDLOCK TABLOCKX EXEC EXECUTE CALL"
              + " CREATE ALTER DROP TRUNCATE")
          .split(" ", -1);

  /** The keywords and types that stand before a parenthesis without calling anything. */
  private static final Set<String> SYNTAX =
      SqlWords.setOf(
          "SELECT FROM WHERE AND OR NOT IN ON AS BY JOIN USING EXISTS ANY ALL SOME VALUES UNION EXCEPT"
              + " INTERSECT MINUS HAVING CASE WHEN THEN ELSE BETWEEN LIKE ILIKE DISTINCT OVER FILTER"
              + " GROUP LATERAL APPLY TOP LIMIT OFFSET WITH MATERIALIZED ROW ARRAY INTERVAL ROLLUP"
              + " CUBE SETS INDEX PARTITION AGAINST EXPLAIN CHAR VARCHAR VARCHAR2 NCHAR NVARCHAR"
              + " VARYING BINARY DECIMAL NUMERIC NUMBER FLOAT DATETIME TIMESTAMP");

  /** The functions that databases bring with them and that write nothing. Any other may write. */
  private static final Set<String> READING_FUNCTIONS =
      SqlWords.setOf(
          "COUNT COUNT_BIG SUM AVG MIN MAX STDDEV VARIANCE BOOL_AND BOOL_OR EVERY STRING_AGG ARRAY_AGG"
              + " LISTAGG GROUP_CONCAT GROUPING PERCENTILE_CONT PERCENTILE_DISC ROW_NUMBER RANK"
              + " DENSE_RANK NTILE LAG LEAD FIRST_VALUE LAST_VALUE COALESCE NULLIF IFNULL ISNULL NVL"
              + " NVL2 DECODE IF IIF GREATEST LEAST CAST TRY_CAST CONVERT ABS CEIL CEILING FLOOR ROUND"
              + " TRUNC TRUNCATE MOD POWER POW SQRT EXP LN LOG SIGN RAND RANDOM LOWER UPPER INITCAP"
              + " TRIM LTRIM RTRIM LENGTH LEN CHAR_LENGTH OCTET_LENGTH SUBSTR SUBSTRING POSITION"
              + " LOCATE INSTR CHARINDEX STRPOS SPLIT_PART CONCAT CONCAT_WS REPLACE REPEAT REVERSE"
              + " LEFT RIGHT LPAD RPAD FORMAT MD5 HEX MATCH REGEXP_LIKE REGEXP_REPLACE REGEXP_SUBSTR"
              + " NOW GETDATE CURDATE CURRENT_DATE CURRENT_TIMESTAMP DATE TIME YEAR MONTH DAY HOUR"
              + " MINUTE SECOND EXTRACT AGE DATE_TRUNC DATE_PART DATE_ADD DATE_SUB DATE_FORMAT DATEADD"
              + " DATEDIFF DATEPART TIMESTAMPDIFF UNIX_TIMESTAMP FROM_UNIXTIME STRFTIME TO_CHAR TO_DATE"
              + " TO_NUMBER TO_TIMESTAMP TO_JSON TO_JSONB ROW_TO_JSON JSON_AGG JSONB_AGG JSON_OBJECT"
              + " JSON_ARRAY JSON_BUILD_OBJECT JSONB_BUILD_OBJECT JSON_EXTRACT JSON_VALUE TO_TSVECTOR"
              + " TO_TSQUERY PLAINTO_TSQUERY TS_RANK UNNEST CARDINALITY ARRAY_LENGTH GENERATE_SERIES"
              + " SYSTEM_RANGE VERSION DATABASE CURRENT_DATABASE CURRENT_SCHEMA CURRENT_SETTING"
              + " CONNECTION_ID PG_BACKEND_PID SLEEP PG_SLEEP");

  /** The routines that give back a lock, make its key, or set something on the connection. */
  private static final Pattern GIVING_BACK =
      Pattern.compile(
          "PG_ADVISORY_UNLOCK\\w*|RELEASE_LOCK|RELEASE_ALL_LOCKS|HASHTEXT\\w*|SET_CONFIG"
              + "|\\.?SP_(RELEASEAPPLOCK|SET_SESSION_CONTEXT|UNSETAPPROLE)"
              + "|\\.(RELEASE|(SET|RESET|CLEAR)_\\w+)");

  private Writes() {}

  /**
   * Whether SQL that gives something back may also change data, as a script does under its lock.
   */
  static boolean mayBeBesideGivingBack(String text) {
    for (SqlWords words = new SqlWords(text, 0); words != null; words = words.nextStatement()) {
      while (words.hasMore() && !words.peek().equals("PRAGMA")) {
        boolean changes = VERBS.contains(words.peek());
        String called = words.nextIfCalled();
        if (called == null ? changes : mayWrite(called) && !GIVING_BACK.matcher(called).matches()) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean mayWrite(String called) {
    return !SYNTAX.contains(called) && !READING_FUNCTIONS.contains(called);
  }

  static boolean mayBeIn(String text, SqlKind kind, Dialect dialect) {
    // Dialects differ on whether a backslash keeps a quote open, so the words after one are unsure.
    if (text.contains("\\'")) {
      return true;
    }
    for (SqlWords words = new SqlWords(text, 0); words != null; words = words.nextStatement()) {
      if (words.hasMore()
          && (mayBeIn(words, kind)
              || (dialect == Dialect.MYSQL && words.hasPassedUnsureComment()))) {
        return true;
      }
    }
    return false;
  }

  private static boolean mayBeIn(SqlWords words, SqlKind kind) {
    String verb = words.next();
    boolean begins =
        kind == SqlKind.BEGIN
            && (verb.equals("BEGIN") || verb.equals("START") || verb.equals("SAVEPOINT"));
    if (!begins && !HARMLESS_VERBS.contains(verb)) {
      return true;
    }
    while (words.hasMore()) {
      boolean writes = words.nextIsAmong(WRITING_WORDS);
      String called = words.nextIfCalled();
      if (called == null ? writes : mayWrite(called)) {
        return true;
      }
    }
    return words.hasPassedQuotedCall();
  }
}
