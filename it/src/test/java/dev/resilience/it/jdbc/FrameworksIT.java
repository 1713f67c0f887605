package dev.resilience.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.Outcome;
import legacy.jdbc.Frameworks;
import legacy.jdbc.Pools.Kind;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What Spring's JdbcTemplate and Hibernate make of a timeout and a rejection. */
class FrameworksIT {
  private static final String RULES =
      """
      rules:
        - {name: hurried, jdbc: "*", when: {thread: hurried}, timeout: 500ms}
        - {name: open, jdbc: "*", when: {thread: open}, mode: forcedOpen}
        - {name: statements, method: "java.sql.Statement.execute*", when: {thread: statements}, mode: forcedOpen}
        - {name: usual, jdbc: "*", circuitBreaker: true, retry: {waitDuration: 1ms}}
      """;

  @AutoClose static Databases databases;
  @AutoClose static App spring5;
  @AutoClose static App spring6;

  @BeforeAll
  static void start() {
    databases = new Databases();
    spring5 = Databases.application(RULES, "hikari4").jars("spring-jdbc5", "hibernate5").start();
    spring6 = Databases.application(RULES, "hikari6").jars("spring-jdbc6").start();
  }

  @AfterEach
  void tidy() {
    databases.tidy();
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, 5", "MARIADB, 5", "MYSQL, 5", "POSTGRESQL, 6", "MARIADB, 6", "MYSQL, 6"})
  void jdbcTemplateTranslatesAndRollsBack(Driver driver, int version) throws Exception {
    App app = version == 5 ? spring5 : spring6;
    Class<?> spring = Frameworks.Spring.class;
    Db db = databases.create(app, driver, "spring").pooled(Kind.HIKARI, 1);
    app.call(spring, "book", "any", db.url, 1, "select 1").value();

    Eventually.passes(
        () ->
            assertThat(
                    app.call(spring, "book", "hurried", db.url, 2, driver.endless())
                        .thrown()
                        .type())
                .isEqualTo("org.springframework.dao.QueryTimeoutException"));
    assertThat(app.call(spring, "execute", "open", db.url, "select 1").thrown().type())
        .isEqualTo("org.springframework.jdbc.CannotGetJdbcConnectionException");
    assertThat(app.call(spring, "book", "statements", db.url, 3, "select 1").thrown().type())
        .isEqualTo("org.springframework.dao.TransientDataAccessResourceException");
    assertThat(db.direct("select entry from ledger")).containsExactly("1");

    Deadlock.createAccounts(db);
    Deadlock.against(db, () -> app.start(spring, "execute", "any", db.url, Deadlock.UPDATE))
        .value();
    assertThat(
            Deadlock.against(db, () -> app.start(spring, "book", "any", db.url, 4, Deadlock.UPDATE))
                .thrown()
                .types())
        .contains("org.springframework.dao.PessimisticLockingFailureException");
    assertThat(db.direct("select n from account")).containsOnly("1");
    assertThat(db.direct("select entry from ledger")).containsExactly("1");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void hibernateTranslatesAndRollsBack(Driver driver) {
    Db db = databases.create(spring5, driver, "hibernate").pooled(Kind.C3P0, 1);
    book("any", db, 1, "select 1").value();

    Eventually.passes(
        () ->
            assertThat(book("hurried", db, 2, driver.endless()).thrown().type())
                .isEqualTo("javax.persistence.QueryTimeoutException"));
    String rejection = "org.hibernate.exception.JDBCConnectionException";
    assertThat(book("open", db, 3, "select 1").thrown().type()).isEqualTo(rejection);
    assertThat(book("statements", db, 4, "select 1").thrown().cause().type()).isEqualTo(rejection);
    book("any", db, 5, "select 1").value();

    assertThat(db.direct("select entry from ledger")).containsExactly("1", "5");
  }

  private static Outcome book(String thread, Db db, int entry, String sql) {
    return spring5.call(Frameworks.Hibernate.class, "book", thread, db.url, entry, sql);
  }
}
