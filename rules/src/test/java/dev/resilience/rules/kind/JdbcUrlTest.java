package dev.resilience.rules.kind;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      jdbc:postgresql://DB.internal/orders?user=a@b&password=secret | db.internal:5432/orders
      jdbc:postgresql://a:1,b/orders | a:1,b:5432/orders
      jdbc:postgresql://[::1]:5740/orders | [::1]:5740/orders
      jdbc:postgresql:orders?password=secret | localhost:5432/orders
      jdbc:postgresql:/ | localhost:5432
      jdbc:p6spy:postgresql://a/x | a:5432/x
      jdbc:otel:p6spy:mysql://a/x | a:3306/x
      jdbc:aws-wrapper:postgresql://a/x | a:5432/x
      jdbc-secretsmanager:postgresql://a/x | a:5432/x
      jdbc-secretsmanager:oracle:thin:@a:1:x | a:1/x
      jdbc:any-wrapper:oracle:thin:u/secret@a:1:x | a:1/x
      jdbc:tc:mysql:8.0.36://a/x | a:3306/x
      jdbc:otel:clickhouse:http://a:8123/x | a:8123/x
      jdbc:datadirect:oracle://a:1;password=secret | a:1
      jdbc:h2:mem:mysql:x | h2:mem:mysql:x
      jdbc:mysql:replication://a,b:2/x | a:3306,b:2/x
      jdbc:mysql+srv://_mysql._tcp.a/x | _mysql._tcp.a/x
      jdbc:mysql+srv:replication://u:secret@a,b/x | a,b/x
      jdbc:sybase:Tds:a:5000/x?PASSWORD=secret | a:5000/x
      jdbc:sybase:Tds:a:2638?ServiceName=x | a:2638/x
      jdbc:jtds:sybase://a:7100/x | a:7100/x
      jdbc:exa:a:8563;password=secret | a:8563
      jdbc:postgresql://shop_db_1/x | shop_db_1:5432/x
      jdbc:mysql://root:sec/r@et@a/x | a:3306/x
      jdbc:mysql://root:secret==@a/x | a:3306/x
      jdbc:mysql://u:secret@a:1,v:secret@b:2/x | a:1,b:2/x
      jdbc:mysql:loadbalance://a,b:2/x | a:3306,b:2/x
      jdbc:mysql://(host=a,port=1,password=secret),(host=b)/x | a:1,b:3306/x
      jdbc:mariadb:sequential://address=(host=a)(port=1)(type=primary),address=(host=b)(port=2)/x | a:1,b:2/x
      jdbc:h2:mem:test;PASSWORD=secret | h2:mem:test
      jdbc:h2:tcp://localhost/mem:test;USER=sa | localhost:9092/mem:test
      jdbc:h2:file:./data/app | h2:file:./data/app
      jdbc:sqlite:/var/app.db?key=secret | sqlite:/var/app.db
      jdbc:sqlite::memory: | sqlite::memory:
      jdbc:sqlserver://a;databaseName=x;user=me@a;password={se;cret} | a:1433/x
      jdbc:sqlserver://;serverName=a;portNumber=2;database=x | a:2/x
      jdbc:sqlserver://a\\one;databaseName=x | a\\one/x
      jdbc:jtds:sqlserver://a/x;password=secret | a:1433/x
      jdbc:oracle:thin:@a:1522:ORCL | a:1522/ORCL
      jdbc:oracle:thin:scott/secret@//a/sales.acme | a:1521/sales.acme
      jdbc:oracle:thin:scott/"se@c?ret"@a:1/x | a:1/x
      jdbc:oracle:thin:@tcps://a:2/x?wallet_password=se@cret | a:2/x
      jdbc:oracle:thin:u/secret@(DESCRIPTION=(ADDRESS=(HOST = a)(PORT=1))(ADDRESS=(HOST=b)(PORT=2))(CONNECT_DATA=(SERVICE_NAME=x))) | a:1,b:2/x
      jdbc:oracle:oci:u/secret@sales | oracle:sales
      jdbc:oracle:thin:u/secret | oracle
      jdbc:db2://a:50000/x:password=se@cret; | a:50000/x
      jdbc:teradata://a/USER=u,PASSWORD=secret | a
      jdbc:other:u/secret@a | other
      jdbc:other:u/secret | other
      jdbc:other:name | other:name
      secret | jdbc
      """)
  void theTargetNamesTheDatabaseAndNothingElse(String url, String target) {
    assertThat(JdbcUrl.parse(url).target()).isEqualTo(target);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      *            | nonsense                   | true
      b:5432/X     | jdbc:postgresql://a:1,b/x  | true
      a:5432       | jdbc:postgresql://a:1,b/x  | false
      */ord*       | jdbc:mysql://a/orders      | true
      a/other      | jdbc:mysql://a/orders      | false
      a/x          | jdbc:sqlserver://a\\one;databaseName=x | true
      jdbc:H2:mem: | jdbc:h2:mem:test           | true
      jdbc:h2:mem: | jdbc:h2:file:test          | false
      jdbc:mysql:  | jdbc:p6spy:mysql://a/x     | true
      jdbc:p6spy:  | jdbc:p6spy:mysql://a/x     | true
      jdbc-secretsmanager: | jdbc-secretsmanager:mysql://a/x | true
      localhost    | jdbc:h2:mem:test           | false
      """)
  void patternsMatchByHostPortAndDatabaseOrByPrefix(String pattern, String url, boolean matches) {
    assertThat(JdbcPattern.parse(pattern).matches(JdbcUrl.parse(url))).isEqualTo(matches);
  }

  @Property(seed = "1", tries = 3000)
  void noPasswordReachesTheTarget(
      @ForAll("forms") String form, @ForAll("punctuation") String punctuation) {
    String url = form.replace("PASSWORD", "zq" + punctuation + "qz");
    assertThat(JdbcUrl.parse(url).target()).doesNotContain("zq", "qz");
    assertThat(JdbcPattern.parse(url).toString()).doesNotContain("zq", "qz");
  }

  @Provide
  Arbitrary<String> forms() {
    return Arbitraries.of(
        "jdbc:postgresql://a/x?password=PASSWORD",
        "jdbc:mysql://u:PASSWORD@a/x",
        "jdbc:mysql://u:PASSWORD@a:1,u:PASSWORD@b/x",
        "jdbc:mysql://(host=a,password=PASSWORD)/x",
        "jdbc:h2:mem:x;PASSWORD=PASSWORD",
        "jdbc:sqlserver://a;password={PASSWORD}",
        "jdbc:oracle:thin:u/\"PASSWORD\"@a:1:x",
        "jdbc:oracle:thin:u/PASSWORD@a:1:x",
        "jdbc:db2://a:1/x:password=PASSWORD;",
        "jdbc:sybase:Tds:a:1/x?PASSWORD=PASSWORD",
        "jdbc-secretsmanager:mysql://u:PASSWORD@a/x",
        "jdbc:other:u/PASSWORD@a",
        "jdbc:other://u:PASSWORD@a");
  }

  @Provide
  Arbitrary<String> punctuation() {
    return Arbitraries.strings().withChars("@/?;=:,&()# ").ofMaxLength(3);
  }

  @Property(seed = "2", tries = 2000)
  void anyTextGivesAOneLineTarget(
      @ForAll("forms") String form, @ForAll String noise, @ForAll int cut) {
    assertThat(JdbcUrl.parse(form.substring(0, Math.floorMod(cut, form.length())) + noise).target())
        .isNotEmpty()
        .doesNotContain("\n", "\r");
  }
}
