package dev.resilience.agent.protocols.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.sqlserver.jdbc.SQLServerError;
import com.microsoft.sqlserver.jdbc.SQLServerException;
import com.mysql.cj.jdbc.exceptions.SQLError;
import java.lang.reflect.Field;
import java.net.ConnectException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import oracle.jdbc.driver.DatabaseError;
import org.h2.message.DbException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** Each exception is made by its driver's own code, from what a server would send. */
class SqlStatesTest {
  enum Meaning {
    HEALTHY,
    /** Healthy, and the statement may run again. */
    ROLLED_BACK,
    FAILURE,
    /** A failure, after which connecting again may help. */
    UNAVAILABLE
  }

  @ParameterizedTest
  @CsvSource({
    "23505, HEALTHY",
    "42601, HEALTHY",
    "28P01, HEALTHY",
    "08004, HEALTHY",
    "40003, HEALTHY",
    "25P02, HEALTHY",
    "40001, ROLLED_BACK",
    "40P01, ROLLED_BACK",
    "55P03, ROLLED_BACK",
    "08006, FAILURE",
    "08007, FAILURE",
    "53100, FAILURE",
    "57P01, FAILURE",
    "57014, FAILURE",
    "58030, FAILURE",
    "08001, UNAVAILABLE",
    "57P03, UNAVAILABLE",
    "53300, UNAVAILABLE"
  })
  void postgresqlGoesByState(String state, Meaning meaning) {
    assertMeans(new PSQLException(new ServerErrorMessage("SERROR\0C" + state + "\0Mx\0")), meaning);
  }

  @ParameterizedTest
  @CsvSource({
    "23000, 1062, HEALTHY",
    "42000, 1064, HEALTHY",
    "28000, 1045, HEALTHY",
    "45000, 1644, HEALTHY",
    "08S01, 1153, HEALTHY",
    "40001, 1213, ROLLED_BACK",
    "HY000, 1205, ROLLED_BACK",
    "HY000, 1114, FAILURE",
    "42000, 1226, FAILURE",
    "70100, 1969, FAILURE",
    "70100, 1927, FAILURE",
    "HY000, 3024, FAILURE",
    "08004, 1040, UNAVAILABLE",
    "42000, 1203, UNAVAILABLE"
  })
  void mariadbsAndMysqlsDriversAgree(String state, int code, Meaning meaning) throws SQLException {
    assertMeans(
        new ExceptionFactory(Configuration.parse("jdbc:mariadb://a/x"), null)
            .create("x", state, code),
        meaning);
    assertMeans(SQLError.createSQLException("x", state, code, null), meaning);
  }

  @ParameterizedTest
  @CsvSource({
    "23505, HEALTHY", "90046, HEALTHY", "28000, HEALTHY", "40001, ROLLED_BACK",
    "50200, ROLLED_BACK", "90131, ROLLED_BACK", "57014, FAILURE", "90098, FAILURE",
    "90121, FAILURE", "90028, FAILURE", "90067, UNAVAILABLE"
  })
  void h2GoesByCode(int code, Meaning meaning) {
    assertMeans(DbException.get(code, "x").getSQLException(), meaning);
  }

  @ParameterizedTest
  @CsvSource({
    "SQLITE_ERROR, HEALTHY", "SQLITE_CONSTRAINT_UNIQUE, HEALTHY", "SQLITE_BUSY, ROLLED_BACK",
    "SQLITE_LOCKED_SHAREDCACHE, ROLLED_BACK", "SQLITE_IOERR_WRITE, FAILURE", "SQLITE_FULL, FAILURE"
  })
  void sqliteGoesByPrimaryCode(SQLiteErrorCode code, Meaning meaning) {
    assertMeans(new SQLiteException("x", code), meaning);
  }

  @ParameterizedTest
  @CsvSource({
    "2627, HEALTHY",
    "208, HEALTHY",
    "18456, HEALTHY",
    "1205, ROLLED_BACK",
    "40613, UNAVAILABLE",
    "40501, UNAVAILABLE",
    "10928, UNAVAILABLE",
    "49918, UNAVAILABLE"
  })
  void sqlServerGoesByCode(int code, Meaning meaning) throws ReflectiveOperationException {
    var make = SQLServerError.class.getDeclaredConstructor();
    make.setAccessible(true);
    SQLServerError error = make.newInstance();
    Field number = SQLServerError.class.getDeclaredField("errorNumber");
    number.setAccessible(true);
    number.setInt(error, code);

    assertMeans(new SQLServerException(error), meaning);
  }

  @ParameterizedTest
  @CsvSource({
    "1, HEALTHY", "942, HEALTHY", "1017, HEALTHY", "20001, HEALTHY", "60, ROLLED_BACK",
    "8177, ROLLED_BACK", "20, FAILURE", "1013, FAILURE", "1089, FAILURE", "3113, FAILURE",
    "12514, FAILURE", "17008, FAILURE", "17410, FAILURE", "1033, UNAVAILABLE", "1034, UNAVAILABLE",
    "12516, UNAVAILABLE", "12541, UNAVAILABLE", "17002, UNAVAILABLE"
  })
  void oracleGoesByCode(int code, Meaning meaning) {
    SQLException error = DatabaseError.newSQLException(null, "x", code);

    assertThat(error.getErrorCode()).isEqualTo(code);
    assertMeans(error, meaning);
  }

  @Test
  void anUnknownDriverIsJudgedByTheStandardAlone() {
    assertMeans(new SQLException("x", "HY000", 1213), Meaning.HEALTHY);
    assertMeans(new SQLException(), Meaning.HEALTHY);
    assertMeans(new SQLException("x", "40001"), Meaning.ROLLED_BACK);
    assertMeans(new SQLRecoverableException(), Meaning.FAILURE);
    assertMeans(new SQLTimeoutException(), Meaning.FAILURE);
    assertMeans(new SQLException("x", "08001", new ConnectException()), Meaning.UNAVAILABLE);
  }

  @Test
  void aFailureIsFoundUnderAWrapper() {
    assertThat(SqlStates.isFailure(new RuntimeException(new SQLException("x", "08006")))).isTrue();
  }

  @Test
  void onlyAWellFormedStateReachesTheLog() {
    assertThat(SqlStates.describe(new SQLException("secret", "08006"))).isEqualTo("SQLState 08006");
    assertThat(SqlStates.describe(new SQLException("secret", "a\nsecret")))
        .isEqualTo("java.sql.SQLException");
  }

  private static void assertMeans(SQLException error, Meaning meaning) {
    boolean failure = meaning == Meaning.FAILURE || meaning == Meaning.UNAVAILABLE;
    assertThat(SqlStates.isFailure(error)).as("a failure").isEqualTo(failure);
    assertThat(SqlStates.wasRolledBack(error))
        .as("rolled back")
        .isEqualTo(meaning == Meaning.ROLLED_BACK);
    if (meaning != Meaning.ROLLED_BACK) {
      assertThat(SqlStates.mayConnectAgain(error))
          .as("worth connecting again")
          .isEqualTo(meaning == Meaning.UNAVAILABLE);
    }
  }
}
