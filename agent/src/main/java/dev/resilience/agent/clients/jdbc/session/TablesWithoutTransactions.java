package dev.resilience.agent.clients.jdbc.session;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The tables of one MySQL or MariaDB database whose engine cannot undo a write, such as MyISAM. A
 * cancel would leave a write to them half applied. The server is asked only when a write has run
 * out of time, over a new connection, and at most once a minute.
 */
final class TablesWithoutTransactions {
  private static final long FRESH_NANOS = 60_000_000_000L;

  /** How long a cancel waits for the answer that another has asked for. */
  private static final long WAIT_MILLIS = 500;

  private static final String QUERY =
      "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND engine"
          + " IN (SELECT engine FROM information_schema.engines WHERE transactions = 'NO')"
          + " LIMIT 2000";

  private static final Pattern NAME = Pattern.compile("`([^`]++)`|[\\p{L}\\p{N}_$]++");

  /** Is held while the server is asked, and guards the time of that. */
  private final Lock asking = new ReentrantLock();

  private long askedAt = System.nanoTime() - FRESH_NANOS;

  /** The last answer, in lower case. It stands for as long as no other comes. */
  private volatile Set<String> names = Collections.emptySet();

  /** Whether the text has the name of such a table. It is called among the agent's own calls. */
  boolean areNamedIn(String text, Replacement.Origin origin) {
    refresh(origin);
    Set<String> known = names;
    for (Matcher word = NAME.matcher(text); !known.isEmpty() && word.find(); ) {
      String name = word.group(1) != null ? word.group(1) : word.group();
      if (known.contains(name.toLowerCase(Locale.ROOT))) {
        return true;
      }
    }
    return false;
  }

  private void refresh(Replacement.Origin origin) {
    try {
      if (asking.tryLock(WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
        try {
          if (System.nanoTime() - askedAt >= FRESH_NANOS) {
            askedAt = System.nanoTime();
            ask(origin);
          }
        } finally {
          asking.unlock();
        }
      }
    } catch (InterruptedException agentEnds) {
      Thread.currentThread().interrupt();
    }
  }

  private void ask(Replacement.Origin origin) {
    try (Connection connection = origin.open();
        Statement statement = Objects.requireNonNull(connection).createStatement();
        ResultSet rows = statement.executeQuery(QUERY)) {
      Set<String> found = new HashSet<>();
      while (rows.next()) {
        found.add(rows.getString(1).toLowerCase(Locale.ROOT));
      }
      names = found;
    } catch (SQLException | RuntimeException unreachable) {
      // The cancel is about to try the same server.
    }
  }
}
