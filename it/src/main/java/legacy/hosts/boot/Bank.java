package legacy.hosts.boot;

import java.util.Objects;
import javax.sql.DataSource;
import legacy.remote.Remote;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.EnableTransactionManagement;

/** The application, with class-based proxies as Spring Boot has them by default. */
@Configuration
@EnableTransactionManagement(proxyTargetClass = true)
@Import(SqlLedger.class)
public class Bank {
  private static volatile @Nullable ApplicationContext context;

  public static void main(String[] args) throws ClassNotFoundException {
    context = SpringApplication.run(Bank.class);
    Remote.main(args);
  }

  public static boolean hasCglibProxy() {
    return AopUtils.isCglibProxy(ledger());
  }

  public static void book(String account, int failures) {
    ledger().book(account, failures);
  }

  /** The same as {@link #book}, for a rule that stands outside the transaction. */
  public static void bookFromOutside(String account, int failures) {
    ledger().post(account, failures);
  }

  private static Ledger ledger() {
    return Objects.requireNonNull(context).getBean(Ledger.class);
  }

  @Bean
  DataSource database() {
    return new DriverManagerDataSource(System.getProperty("bank.database"));
  }

  @Bean
  JdbcTemplate template(DataSource database) {
    return new JdbcTemplate(database);
  }

  @Bean
  DataSourceTransactionManager transactions(DataSource database) {
    return new DataSourceTransactionManager(database);
  }
}
