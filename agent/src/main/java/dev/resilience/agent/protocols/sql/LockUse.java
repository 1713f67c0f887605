package dev.resilience.agent.protocols.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** What some SQL does with the locks that a connection keeps beyond its transactions. */
public final class LockUse {
  /** Stands for the name of one lock that the text does not give. */
  public static final String UNKNOWN_NAME = "?";

  /** Stands for any number of locks, as when a query asks for one in each of its rows. */
  static final String MANY = "*";

  static final LockUse NONE = new LockUse();

  private static final Pattern QUOTED_NAME =
      Pattern.compile("\\s*\\(\\s*('[^'\\\\]{0,200}')\\s*[,)]");
  private static final Pattern NUMBERS = Pattern.compile("\\s*\\(([-\\d\\s,]{1,50})\\)");

  private static final int LONGEST_SIMPLE_REQUEST = 300;
  private static final Pattern SIMPLE_REQUEST =
      Pattern.compile(
          "(?i)\\s*select\\s+(\\*\\s+from\\s+)?(pg_catalog\\.)?(pg_try_advisory_lock(_shared)?|get_lock)"
              + "\\s*\\(([^()]++|\\([^()]*+\\))*+\\)(\\s*(as\\s+)?\\w+)?[\\s;]*");

  // The fields are written only while the text is read, before any other thread can see them.
  private final List<String> taken = new ArrayList<>(0);
  private final List<String> released = new ArrayList<>(0);
  private boolean releasesAll;
  private boolean locksTables;
  private boolean unlocksTables;
  private boolean waits;
  private boolean answersWithGrant;

  private LockUse() {}

  /** A quick test for the functions below, which spares most changes a reading of their words. */
  static boolean mayBeCalledIn(String text) {
    for (int at = text.indexOf('_'); at >= 0; at = text.indexOf('_', at + 1)) {
      if (text.regionMatches(true, at, "_lock(", 0, 6)
          || text.regionMatches(true, at, "_advisory_", 0, 10)) {
        return true;
      }
    }
    return false;
  }

  static LockUse in(String text, Dialect dialect) {
    LockUse use = new LockUse();
    for (SqlWords words = new SqlWords(text, 0); words != null; words = words.nextStatement()) {
      String previous = "";
      String verb = words.peek();
      while (words.hasMore()) {
        String word = words.next();
        use.readCall(previous, word, words, text);
        if (previous.equals(verb) || word.equals("LOCK")) {
          use.readCommand(verb, word, words, dialect);
        }
        previous = word;
      }
    }
    use.answersWithGrant =
        use.taken.size() == 1
            && text.length() <= LONGEST_SIMPLE_REQUEST
            && SIMPLE_REQUEST.matcher(text).matches();
    return use.waits || !use.taken.isEmpty() || use.locksTables || use.releases() ? use : NONE;
  }

  private void readCall(String previous, String word, SqlWords rest, String text) {
    switch (previous.equals("DBMS_LOCK") ? previous + "." + word : word) {
      case "PG_ADVISORY_LOCK":
      case "PG_ADVISORY_LOCK_SHARED":
      case "GET_LOCK":
      case "DBMS_LOCK.REQUEST":
        waits = true;
        taken.add(nameIn(word, rest));
        break;
      case "PG_TRY_ADVISORY_LOCK":
      case "PG_TRY_ADVISORY_LOCK_SHARED":
        taken.add(nameIn(word, rest));
        break;
      case "SP_GETAPPLOCK":
        waits = true;
        if (mayNameSessionAsOwner(text)) {
          taken.add(UNKNOWN_NAME);
        }
        break;
      case "PG_ADVISORY_XACT_LOCK":
      case "PG_ADVISORY_XACT_LOCK_SHARED":
        waits = true;
        break;
      case "PG_ADVISORY_UNLOCK":
      case "PG_ADVISORY_UNLOCK_SHARED":
      case "RELEASE_LOCK":
      case "SP_RELEASEAPPLOCK":
      case "DBMS_LOCK.RELEASE":
        released.add(nameIn(word, rest));
        break;
      case "PG_ADVISORY_UNLOCK_ALL":
      case "RELEASE_ALL_LOCKS":
      case "SP_RESET_CONNECTION":
        releasesAll = true;
        break;
      case "FROM":
        if (!rest.peek().equals("DUAL")) {
          Collections.fill(taken, MANY);
          Collections.fill(released, MANY);
        }
        break;
      default:
        break;
    }
  }

  /** The lock's name as it is written, if that is a constant. A shared lock has its own name. */
  private static String nameIn(String function, SqlWords rest) {
    if (!function.startsWith("PG_")) {
      String name = rest.following(QUOTED_NAME);
      return name != null ? name : UNKNOWN_NAME;
    }
    String numbers = rest.following(NUMBERS);
    return numbers == null
        ? UNKNOWN_NAME
        : numbers.replaceAll("\\s", "") + (function.endsWith("_SHARED") ? " shared" : "");
  }

  /** SQL Server's lock belongs to the transaction, unless its third parameter says otherwise. */
  private static boolean mayNameSessionAsOwner(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    return lower.contains("session")
        || (!lower.contains("transaction")
            && (lower.contains("lockowner") || lower.chars().filter(c -> c == '?').count() > 2));
  }

  private void readCommand(String verb, String word, SqlWords rest, Dialect dialect) {
    if (verb.equals("LOCK")
        || (word.equals("LOCK") && (verb.equals("FLUSH") || verb.equals("BACKUP")))) {
      waits = true;
      locksTables |= dialect == Dialect.MYSQL; // Elsewhere they end with the transaction.
    } else if (verb.equals("UNLOCK") || (verb.equals("BACKUP") && word.equals("UNLOCK"))) {
      unlocksTables = true;
    } else if (verb.equals("SET") && word.equals("EXCLUSIVE")) {
      unlocksTables = rest.peek().equals("0"); // H2's lock on the whole database.
      locksTables = !unlocksTables;
    } else if (verb.equals("DISCARD") && word.equals("ALL")) {
      releasesAll = true;
    }
  }

  /** The names of the locks that it asks for. */
  public List<String> taken() {
    return taken;
  }

  /** The names of those that it gives back, if not all. */
  List<String> released() {
    return released;
  }

  public boolean releasesAll() {
    return releasesAll;
  }

  public boolean locksTables() {
    return locksTables;
  }

  public boolean unlocksTables() {
    return unlocksTables;
  }

  /** Whether it may wait for another connection to give up a lock, also one of a transaction. */
  public boolean waits() {
    return waits;
  }

  /** Whether it asks for one lock, and its only value says whether that was granted. */
  public boolean answersWithGrant() {
    return answersWithGrant;
  }

  public boolean releases() {
    return !released.isEmpty() || releasesAll || unlocksTables;
  }

  public boolean isNone() {
    return this == NONE;
  }
}
