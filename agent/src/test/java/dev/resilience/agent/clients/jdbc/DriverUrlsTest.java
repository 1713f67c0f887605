package dev.resilience.agent.clients.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.conf.ConnectionUrl;
import dev.resilience.rules.kind.JdbcUrl;
import java.sql.SQLException;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mariadb.jdbc.Configuration;

/** A URL's target is what its driver's own parser finds in it. Nothing connects. */
class DriverUrlsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "x",
        "//a/x",
        "//a:1,b/x?user=u@v&password=p",
        "//[::1]:1/x",
        "//a/my-db.1",
        "//a/?dbname=x",
        "//a/y?host=b&port=2&dbname=x"
      })
  void postgresql(String rest) {
    String url = "jdbc:postgresql:" + rest;
    Properties parsed = org.postgresql.Driver.parseURL(url, null);
    String[] hosts = parsed.getProperty("PGHOST").split(",", -1);
    String[] ports = parsed.getProperty("PGPORT").split(",", -1);

    assertTarget(
        url,
        IntStream.range(0, hosts.length)
            .mapToObj(i -> hosts[i] + ":" + ports[i])
            .collect(joining(",")),
        parsed.getProperty("PGDBNAME"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "//a/x",
        "//a:1/x?user=u&password=p@q",
        "replication://a,b:2/x",
        "sequential://address=(host=a)(port=1),address=(host=b)/x",
        "load-balance-read://a,b/x",
        "//a/?database=x"
      })
  void mariadb(String rest) throws SQLException {
    String url = "jdbc:mariadb:" + rest;
    Configuration parsed = Configuration.parse(url);

    assertTarget(
        url,
        parsed.addresses().stream().map(at -> at.host + ":" + at.port).collect(joining(",")),
        parsed.database());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "//a/x",
        "///x",
        "//u:p@a:1/x",
        "//a:1,b/x",
        "loadbalance://a,b:2/x",
        "//(host=a,port=1),(host=b)/x",
        "//address=(host=a)(port=1)/x",
        "//u:p@[a:1,b:2]/x",
        "//a/?dbname=x"
      })
  void mysql(String rest) {
    String url = "jdbc:mysql:" + rest;
    ConnectionUrl parsed = ConnectionUrl.getConnectionUrlInstance(url, null);

    assertTarget(
        url,
        parsed.getHostsList().stream().map(at -> at.getHostPortPair()).collect(joining(",")),
        parsed.getDatabase());
  }

  private static void assertTarget(String url, String servers, String database) {
    assertThat(JdbcUrl.parse(url).target()).isEqualTo(servers + "/" + database);
  }
}
