package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Outcome;
import dev.resilience.it.harness.Relay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import legacy.jdbc.Work;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real drivers with no server, on a loopback port that the test holds. */
class OracleAndSqlServerIT {
  private static final String QUICK = ";loginTimeout=1;connectRetryCount=0";

  @AutoClose
  static final App app =
      App.withRules(
              """
      rules:
        - {name: hurried, jdbc: "*", when: {thread: hurried}, timeout: 1s}
        - name: sales
          jdbc: 127.0.0.1/sales
          circuitBreaker: {slidingWindowSize: 1, waitDurationInOpenState: 1h}
      """)
          .jars("oracle-sqlserver")
          .file("logging.properties", "")
          .flags("-Djava.util.logging.config.file=logging.properties")
          .start();

  /** It passes nothing on, since it is down. */
  @AutoClose final Relay nowhere = Relay.to(0);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "oracle:thin:scott/secret@127.0.0.1:PORT:sales",
        "oracle:thin:scott/secret@127.0.0.1:PORT/sales",
        "oracle:thin:scott/\"secret\"@//127.0.0.1:PORT/sales",
        "oracle:thin:scott/secret@tcp://127.0.0.1:PORT/sales?connect_timeout=60",
        "oracle:thin:scott/secret@127.0.0.1:PORT/sales:dedicated",
        "oracle:thin:scott/secret@(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=127.0.0.1)(PORT=PORT))"
            + "(CONNECT_DATA=(SERVICE_NAME=sales)))",
        "sqlserver://127.0.0.1:PORT;databaseName=sales;user=a;password={secret;}" + QUICK,
        "sqlserver://127.0.0.1\\one:PORT;database=sales;password=secret" + QUICK,
        "sqlserver://;serverName=127.0.0.1;portNumber=PORT;databaseName=sales" + QUICK,
        "sqlserver://;server=127.0.0.1;port=PORT;databaseName={sales}" + QUICK
      })
  void aRefusedConnectionOpensTheBreakerOfTheDatabaseThatTheUrlNames(String form) {
    nowhere.down();
    String url = "jdbc:" + form.replaceAll("PORT(?!=)", String.valueOf(nowhere.port()));

    assertThat(query("any", url).thrown(SQLException.class).message())
        .containsAnyOf(String.valueOf(nowhere.port()), "could not establish the connection");

    assertThat(query("any", url).thrown().message())
        .startsWith("resilience: sales (" + nowhere.address() + "/sales) rejected the call");
    app.awaitLog(nowhere.address(), "-> OPEN");
    assertThat(app.log()).doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:oracle:thin:scott/secret@127.0.0.1:%d/sales",
        "jdbc:sqlserver://127.0.0.1:%d;loginTimeout=600"
      })
  void aLoginThatIsNeverAnsweredTimesOut(String form) throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
      Outcome outcome = query("hurried", form.formatted(silent.getLocalPort()));

      assertThat(outcome.thrown(SQLTransientException.class).sqlState()).isEqualTo("70100");
    }
  }

  private static Outcome query(String thread, String url) {
    return app.call(Work.class, "query", thread, url, "select 1");
  }
}
