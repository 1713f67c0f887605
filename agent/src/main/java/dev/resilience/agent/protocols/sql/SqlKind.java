package dev.resilience.agent.protocols.sql;

import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** What a statement's first words say about transactions and about running it again. */
public enum SqlKind {
  /** One query or change, which the database applies whole or not at all. */
  PLAIN,
  /** A procedure, a script or anything else that may commit a part of its work. */
  OTHER,
  BEGIN,
  /** Turns auto-commit off, or on, behind the driver's back. */
  MANUAL_COMMIT,
  AUTO_COMMIT,
  COMMIT,
  ROLLBACK,
  /** Does work of its own, and leaves no transaction open. */
  SCRIPT_THAT_ENDS,
  /** Winds up some of a transaction and leaves it open, as a rollback to a savepoint does. */
  WIND_UP;

  private static final String[] PLAIN_VERBS = {
    "SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "WITH", "REPLACE", "UPSERT", "VALUES"
  };
  private static final Set<String> AFTER_BEGIN =
      SqlWords.setOf(
          "WORK TRAN TRANSACTION DISTRIBUTED DEFERRED IMMEDIATE EXCLUSIVE ISOLATION READ");

  /**
   * Returns a statement's kind. A script's kind is the last thing that it does to the transaction.
   */
  static SqlKind of(String sql) {
    if (sql.indexOf(';') < 0) {
      return ofOne(new SqlWords(sql, 0));
    }
    SqlKind found = null;
    int statements = 0;
    boolean opened = false;
    for (SqlWords words = new SqlWords(sql, 0); words != null; words = words.nextStatement()) {
      if (words.hasMore()) {
        String verb = words.peek();
        SqlKind one = ofOne(words);
        statements++;
        opened |= one == BEGIN;
        // END also closes a block of procedural code.
        boolean controls = one != PLAIN && one != OTHER && (opened || !verb.equals("END"));
        if (statements == 1 || controls) {
          found = one;
        } else if (found == PLAIN || (found != null && found.endsTransaction())) {
          found = OTHER; // In manual commit, what follows a commit is a new transaction.
        }
      }
    }
    if (found != null && statements > 1 && found.isCleanUp()) {
      return found.endsTransaction() ? SCRIPT_THAT_ENDS : opened ? BEGIN : OTHER;
    }
    // Dialects differ on what is quoted, so a semicolon in quotes may end a statement after all.
    return found == null || (found == PLAIN && goesOnAfterSemicolon(sql)) ? OTHER : found;
  }

  private static boolean goesOnAfterSemicolon(String sql) {
    for (int i = sql.indexOf(';'); i < sql.length(); i++) {
      if (sql.charAt(i) != ';' && !Character.isWhitespace(sql.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  private static SqlKind ofOne(SqlWords words) {
    if (words.nextIsAmong(PLAIN_VERBS)) {
      return PLAIN;
    }
    String verb = words.next();
    String second = words.next();
    switch (verb) {
      case "BEGIN":
        return second.isEmpty() || AFTER_BEGIN.contains(second) ? BEGIN : OTHER;
      case "START":
        return second.equals("TRANSACTION") ? BEGIN : OTHER;
      case "SAVEPOINT": // Outside a transaction, SQLite begins one.
        return BEGIN;
      case "COMMIT":
      case "ROLLBACK":
      case "END":
      case "ABORT":
        List<String> rest = Arrays.asList(second, words.next(), words.next());
        if (rest.contains("TO") || (rest.contains("CHAIN") && !rest.contains("NO"))) {
          return WIND_UP;
        }
        return verb.equals("COMMIT") || verb.equals("END") ? COMMIT : ROLLBACK;
      case "PREPARE":
        return second.equals("TRANSACTION") || second.equals("COMMIT") ? COMMIT : OTHER;
      case "RELEASE":
      case "UNLOCK":
        return WIND_UP;
      case "XA":
        return second.equals("START") || second.equals("BEGIN")
            ? BEGIN
            : second.equals("COMMIT") || second.equals("ROLLBACK") ? COMMIT : WIND_UP;
      case "SET":
        return setting(second.equals("SESSION") ? words.next() : second, words.next());
      default:
        return OTHER;
    }
  }

  private static SqlKind setting(String name, String value) {
    boolean on = value.equals("1") || value.equals("ON") || value.equals("TRUE");
    if (name.equals("AUTOCOMMIT")) {
      return on ? AUTO_COMMIT : MANUAL_COMMIT;
    }
    return name.equals("IMPLICIT_TRANSACTIONS") ? (on ? MANUAL_COMMIT : AUTO_COMMIT) : OTHER;
  }

  /** Whether a transaction may be open after it has failed half way. */
  public boolean mayBegin() {
    return this == BEGIN || this == SCRIPT_THAT_ENDS;
  }

  /** Whether it only ends a transaction or a part of one, so that it passes no guard. */
  public boolean isCleanUp() {
    return this == COMMIT || this == ROLLBACK || this == WIND_UP || this == AUTO_COMMIT;
  }

  public boolean endsTransaction() {
    return this == COMMIT || this == ROLLBACK || this == AUTO_COMMIT || this == SCRIPT_THAT_ENDS;
  }
}
