package legacy.hunt.sql;

import com.alibaba.druid.pool.DruidDataSource;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.ConnectionValidator;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import legacy.hunt.model.Setup;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.managed.BasicManagedDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** One run's pool, of any make. It opens connections only when they are asked for. */
final class ConnectionPool {
  private static final int RECONNECT_MILLIS = 50;
  private static final String TEST_QUERY = "select 1";

  final DataSource source;
  final Callable<Integer> lent;
  final AutoCloseable closer;

  private ConnectionPool(DataSource source, Callable<Integer> lent, AutoCloseable closer) {
    this.source = source;
    this.lent = lent;
    this.closer = closer;
  }

  /**
   * A pool must test its connections if the network may break them. Otherwise it keeps its default,
   * so that a connection which the agent has closed shows.
   */
  static ConnectionPool open(Setup setup, String url, boolean tests) throws Exception {
    switch (setup.pool) {
      case HIKARI:
        return hikari(url, setup);
      case DBCP:
        return dbcp(new BasicDataSource(), url, setup);
      case MANAGED_DBCP:
        BasicManagedDataSource managed = new BasicManagedDataSource();
        managed.setTransactionManager(Transaction.JTA);
        managed.setTransactionSynchronizationRegistry(Transaction.JTA);
        return dbcp(managed, url, setup);
      case TOMCAT:
        return tomcat(url, setup, tests);
      case C3P0:
        return c3p0(url, setup, tests);
      case DRUID:
        return druid(url, setup, tests);
      case AGROAL:
        return agroal(url, setup, tests);
      case NO_POOL:
        return new ConnectionPool(new DriverManagerDataSource(url), () -> 0, () -> {});
    }
    throw new AssertionError(setup.pool);
  }

  private static ConnectionPool hikari(String url, Setup setup) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(setup.poolSize);
    pool.setMinimumIdle(0);
    pool.setInitializationFailTimeout(-1);
    pool.setConnectionTimeout(setup.poolWaitMillis);
    return new ConnectionPool(
        pool, () -> pool.isRunning() ? pool.getHikariPoolMXBean().getActiveConnections() : 0, pool);
  }

  private static ConnectionPool dbcp(BasicDataSource pool, String url, Setup setup) {
    pool.setUrl(url);
    pool.setMaxTotal(setup.poolSize);
    pool.setMaxWait(Duration.ofMillis(setup.poolWaitMillis));
    return new ConnectionPool(pool, pool::getNumActive, pool);
  }

  private static ConnectionPool tomcat(String url, Setup setup, boolean tests) throws SQLException {
    var pool = new org.apache.tomcat.jdbc.pool.DataSource();
    pool.setUrl(url);
    pool.setDriverClassName(DriverManager.getDriver(url).getClass().getName());
    pool.setInitialSize(0);
    pool.setMinIdle(0);
    pool.setMaxIdle(setup.poolSize);
    pool.setMaxActive(setup.poolSize);
    pool.setMaxWait(setup.poolWaitMillis);
    pool.setTestOnBorrow(tests);
    pool.setValidationQuery(TEST_QUERY);
    pool.setValidationInterval(0);
    return new ConnectionPool(pool, pool::getActive, () -> pool.close(true));
  }

  private static ConnectionPool c3p0(String url, Setup setup, boolean tests) {
    ComboPooledDataSource pool = new ComboPooledDataSource();
    pool.setJdbcUrl(url);
    pool.setInitialPoolSize(0);
    pool.setMinPoolSize(0);
    pool.setMaxPoolSize(setup.poolSize);
    pool.setAcquireIncrement(1);
    pool.setAcquireRetryDelay(RECONNECT_MILLIS);
    pool.setCheckoutTimeout(setup.poolWaitMillis);
    pool.setTestConnectionOnCheckout(tests);
    return new ConnectionPool(pool, pool::getNumBusyConnections, pool);
  }

  private static ConnectionPool druid(String url, Setup setup, boolean tests) {
    DruidDataSource pool = new DruidDataSource();
    pool.setUrl(url);
    pool.setMaxActive(setup.poolSize);
    pool.setMaxWait(setup.poolWaitMillis);
    pool.setTimeBetweenConnectErrorMillis(RECONNECT_MILLIS);
    pool.setTestOnBorrow(tests);
    pool.setValidationQuery(TEST_QUERY);
    return new ConnectionPool(pool, pool::getActiveCount, pool);
  }

  private static ConnectionPool agroal(String url, Setup setup, boolean tests) throws SQLException {
    AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
    settings
        .metricsEnabled()
        .connectionPoolConfiguration()
        .maxSize(setup.poolSize)
        .acquisitionTimeout(Duration.ofMillis(setup.poolWaitMillis))
        .connectionValidator(
            tests ? ConnectionValidator.defaultValidator() : ConnectionValidator.emptyValidator())
        .validateOnBorrow(tests)
        .connectionFactoryConfiguration()
        .jdbcUrl(url);
    AgroalDataSource pool = AgroalDataSource.from(settings);
    return new ConnectionPool(pool, () -> (int) pool.getMetrics().activeCount(), pool);
  }
}
