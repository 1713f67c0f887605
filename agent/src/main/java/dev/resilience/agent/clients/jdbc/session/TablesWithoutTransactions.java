package dev.resilience.agent.clients.jdbc.session;

import dev.resilience.agent.weave.Fields;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Asks MySQL or MariaDB whether one write can reach a table whose engine cannot undo it, such as
 * MyISAM. A cancel would leave that write half applied. The search follows the write's words
 * through views, triggers and routines. Where it cannot, any such table in the database counts.
 */
final class TablesWithoutTransactions {
  private static final int MOST_WORDS = 500;
  private static final int MOST_LEVELS = 8;
  private static final int MOST_DEFINITIONS = 64;
  private static final int LONGEST_NAME = 64;
  private static final int LONGEST_DEFINITION = 16_384;

  /** An escape in a string, which is passed over, or a quoted name, or a word. */
  private static final Pattern WORD = Pattern.compile("\\\\.|`([^`]++)`|([\\p{L}\\p{N}_$]++)");

  private static final String TABLES =
      "SELECT 1 FROM information_schema.tables WHERE table_schema IN ({schemas}) AND table_schema"
          + " NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema') AND engine IN"
          + " (SELECT engine FROM information_schema.engines WHERE transactions = 'NO')";

  private static final String DEFINITIONS =
      definitions("views", "view_definition", "table_schema", "table_name")
          + " UNION ALL "
          + definitions("triggers", "action_statement", "event_object_schema", "event_object_table")
          + " UNION ALL "
          + definitions("routines", "routine_definition", "routine_schema", "routine_name")
          + " LIMIT "
          + MOST_DEFINITIONS;

  private static final Pattern LIST = Pattern.compile("\\{(schemas|words)}");

  /** The connection's present database, and each word that stood before a dot. */
  private final Set<String> schemas = new HashSet<>();

  private final Set<String> words = new HashSet<>();

  /** Whether the words are all that the write can reach. */
  private boolean isComplete;

  private TablesWithoutTransactions(boolean isComplete) {
    this.isComplete = isComplete;
  }

  /**
   * Opens a connection to ask, and so is called among the agent's own calls. The write is not whole
   * if it is only one text of a batch.
   */
  static boolean mayBeReachedBy(
      String write, boolean isWhole, @Nullable Connection running, Replacement.Origin origin) {
    TablesWithoutTransactions search = new TablesWithoutTransactions(isWhole);
    search.schemas.add(databaseOf(running));
    search.read(write);
    try (Connection connection = origin.open()) {
      return search.finds(Objects.requireNonNull(connection));
    } catch (SQLException | RuntimeException unreachable) {
      return false; // The cancel is about to try the same server.
    }
  }

  /** Reads the drivers' fields, since {@code getCatalog} would wait for the running statement. */
  private static String databaseOf(@Nullable Connection running) {
    Object name = Fields.read(running, "database");
    name = name != null ? name : Fields.get(Fields.get(running, "getContext"), "getDatabase");
    return name instanceof String ? (String) name : "";
  }

  private static String definitions(String table, String text, String schema, String name) {
    return String.format(
        "SELECT CONVERT(LEFT(%s, %s) USING utf8mb4), CONVERT(%s USING utf8mb4)"
            + " FROM information_schema.%s WHERE %s IN ({schemas}) AND %s IN ({words})",
        text, LONGEST_DEFINITION, schema, table, schema, name);
  }

  private boolean finds(Connection connection) throws SQLException {
    int known = 0;
    for (int level = 0; words.size() + schemas.size() > known && level < MOST_LEVELS; level++) {
      known = words.size() + schemas.size();
      readDefinitions(connection);
    }
    boolean byName = isComplete && words.size() + schemas.size() == known;
    String query = TABLES + (byName ? " AND table_name IN ({words})" : "") + " LIMIT 1";
    try (PreparedStatement statement = prepare(connection, query);
        ResultSet rows = statement.executeQuery()) {
      return rows.next();
    }
  }

  private void readDefinitions(Connection connection) throws SQLException {
    try (PreparedStatement statement = prepare(connection, DEFINITIONS);
        ResultSet rows = statement.executeQuery()) {
      for (int count = 1; rows.next(); count++) {
        // The server leaves out a definition that the user may not see.
        String text = Objects.toString(rows.getString(1), "");
        isComplete &=
            !text.isEmpty() && text.length() < LONGEST_DEFINITION && count < MOST_DEFINITIONS;
        schemas.add(rows.getString(2));
        read(text);
      }
    }
  }

  private void read(String text) {
    for (Matcher found = WORD.matcher(text); found.find(); ) {
      String word = found.group(1) != null ? found.group(1) : found.group(2);
      if (word == null || !mayBeName(word) || (found.group(1) == null && isNumber(word))) {
        continue;
      }
      if (words.size() == MOST_WORDS && !words.contains(word)) {
        isComplete = false;
        return;
      }
      words.add(word);
      if (text.startsWith(".", found.end())) {
        schemas.add(word);
      }
    }
  }

  /** The server refuses to compare a name with a character beyond the basic plane. */
  private static boolean mayBeName(String word) {
    return word.length() <= LONGEST_NAME && word.codePoints().allMatch(Character::isBmpCodePoint);
  }

  private static boolean isNumber(String word) {
    return word.chars().allMatch(Character::isDigit);
  }

  private PreparedStatement prepare(Connection connection, String query) throws SQLException {
    PreparedStatement statement =
        connection.prepareStatement(
            query
                .replace("{schemas}", "DATABASE()" + marks(schemas))
                .replace("{words}", "''" + marks(words)));
    int index = 0;
    for (Matcher list = LIST.matcher(query); list.find(); ) {
      for (String value : list.group(1).equals("words") ? words : schemas) {
        statement.setString(++index, value);
      }
    }
    return statement;
  }

  private static String marks(Set<String> values) {
    return String.join("", Collections.nCopies(values.size(), ", ?"));
  }
}
