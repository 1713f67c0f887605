package dev.resilience.agent.protocols.sql;

import dev.resilience.agent.weave.ClassShape;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The states and vendor codes that have a meaning of their own in each known driver. */
final class DriverCodes {
  /** What a state or a code can mean. */
  enum Meaning {
    /** The state, which may be a class of two characters, is a failure. */
    FAILING_STATE,
    FAILING_CODE,
    /** From here on a list holds states and codes alike, which no driver's lists confuse. */
    LOCK_CONFLICT,
    CONNECT_AGAIN,
    CALLERS_FAULT
  }

  private static final String MYSQL_FAILURES = "1040 1053 1037 1041 1114 1135 1203 1226 3024";
  private static final String AZURE_FAILURES = "40197 40501 40613 10928 10929 49918 49919 49920";

  /** Each row is a driver's package, and then a list for each {@link Meaning} in turn. */
  private static final String[][] DRIVERS = {
    {
      "org.postgresql.",
      "53 57P01 57P02 57P03 57014 58",
      "",
      "40P01 55P03",
      "08001 57P03 53300",
      "08004"
    },
    {"com.mysql.", "70100", MYSQL_FAILURES, "1213 1205", "08S01 08001 1040 1203", "1153"},
    {"org.mariadb.", "70100", MYSQL_FAILURES, "1213 1205", "08000 1040 1203", "1153"},
    {
      "org.h2.",
      "57014",
      "90067 90098 90121 90108 90028 90031",
      "50200 90131",
      "90067 90020 90135",
      ""
    },
    {"org.sqlite.", "", "7 10 11 13 14", "5 6", "5", ""},
    {
      "com.microsoft.sqlserver.",
      "HY008",
      AZURE_FAILURES,
      "1205",
      "08S01 " + AZURE_FAILURES,
      "18456"
    },
    {
      "oracle.",
      "",
      "3113 3114 1033 1034 1089 1090 17002 17008 17410 18 20 1013 4031 12170 12514 12516 12519"
          + " 12520 12528 12541",
      "60 8177",
      "1033 1034 17002 12516 12519 12520 12528 12541",
      "1017"
    }
  };

  private DriverCodes() {}

  static boolean means(Meaning meaning, SQLException error) {
    String list = listOf(meaning, error);
    if (meaning == Meaning.FAILING_STATE) {
      return has(list, error.getSQLState()) || has(list, SqlStates.stateClass(error));
    }
    return has(list, Integer.toString(error.getErrorCode()))
        || (meaning != Meaning.FAILING_CODE && has(list, error.getSQLState()));
  }

  /** Whether a list, with a space between each two items, has this one. */
  static boolean has(String list, @Nullable String item) {
    return item != null && !item.isEmpty() && (" " + list + " ").contains(" " + item + " ");
  }

  /** Several drivers throw JDBC's own classes, so the place that made the exception tells too. */
  @SuppressWarnings("EnumOrdinal")
  private static String listOf(Meaning meaning, Throwable error) {
    String type = error.getClass().getName();
    String maker = type.startsWith("java.") ? origin(error) : type;
    for (String[] driver : DRIVERS) {
      if (maker.contains(driver[0])) {
        return driver[1 + meaning.ordinal()];
      }
    }
    return "";
  }

  /** The first class outside the JDK on the stack where the exception was made. */
  static String origin(Throwable thrown) {
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (!ClassShape.hasJdkName(frame.getClassName())) {
        return frame.getClassName();
      }
    }
    return "";
  }
}
