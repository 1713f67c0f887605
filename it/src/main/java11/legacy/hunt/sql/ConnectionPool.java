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
  /** A wait this long means that a thread is stuck, and never that the machine is slow. */
  private static final int WAIT_MILLIS = 300_000;

  /** Some pools may wake no waiting thread when they drop a broken connection. */
  private static final int SHORT_WAIT_MILLIS = 2000;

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
  static ConnectionPool open(Setup setup, String url, boolean tests, boolean contended)
      throws Exception {
    int size = setup.poolSize;
    switch (setup.pool) {
      case HIKARI:
        return hikari(url, size);
      case DBCP:
        return dbcp(new BasicDataSource(), url, size);
      case MANAGED_DBCP:
        BasicManagedDataSource managed = new BasicManagedDataSource();
        managed.setTransactionManager(Transaction.JTA);
        managed.setTransactionSynchronizationRegistry(Transaction.JTA);
        return dbcp(managed, url, size);
      case TOMCAT:
        return tomcat(url, size, tests);
      case C3P0:
        return c3p0(url, size, tests);
      case DRUID:
        return druid(url, size, tests, contended);
      case AGROAL:
        return agroal(url, size, tests);
      case NO_POOL:
        return new ConnectionPool(new DriverManagerDataSource(url), () -> 0, () -> {});
    }
    throw new AssertionError(setup.pool);
  }

  private static ConnectionPool hikari(String url, int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(0);
    pool.setInitializationFailTimeout(-1);
    pool.setConnectionTimeout(WAIT_MILLIS);
    return new ConnectionPool(
        pool, () -> pool.isRunning() ? pool.getHikariPoolMXBean().getActiveConnections() : 0, pool);
  }

  private static ConnectionPool dbcp(BasicDataSource pool, String url, int size) {
    pool.setUrl(url);
    pool.setMaxTotal(size);
    pool.setMaxWait(Duration.ofMillis(SHORT_WAIT_MILLIS));
    return new ConnectionPool(pool, pool::getNumActive, pool);
  }

  private static ConnectionPool tomcat(String url, int size, boolean tests) throws SQLException {
    var pool = new org.apache.tomcat.jdbc.pool.DataSource();
    pool.setUrl(url);
    pool.setDriverClassName(DriverManager.getDriver(url).getClass().getName());
    pool.setInitialSize(0);
    pool.setMinIdle(0);
    pool.setMaxIdle(size);
    pool.setMaxActive(size);
    pool.setMaxWait(SHORT_WAIT_MILLIS);
    pool.setTestOnBorrow(tests);
    pool.setValidationQuery(TEST_QUERY);
    pool.setValidationInterval(0);
    return new ConnectionPool(pool, pool::getActive, () -> pool.close(true));
  }

  private static ConnectionPool c3p0(String url, int size, boolean tests) {
    ComboPooledDataSource pool = new ComboPooledDataSource();
    pool.setJdbcUrl(url);
    pool.setInitialPoolSize(0);
    pool.setMinPoolSize(0);
    pool.setMaxPoolSize(size);
    pool.setAcquireIncrement(1);
    pool.setAcquireRetryDelay(RECONNECT_MILLIS);
    pool.setCheckoutTimeout(WAIT_MILLIS);
    pool.setTestConnectionOnCheckout(tests);
    return new ConnectionPool(pool, pool::getNumBusyConnections, pool);
  }

  private static ConnectionPool druid(String url, int size, boolean tests, boolean contended) {
    DruidDataSource pool = new DruidDataSource();
    pool.setUrl(url);
    pool.setMaxActive(size);
    pool.setMaxWait(contended ? SHORT_WAIT_MILLIS : WAIT_MILLIS);
    pool.setTimeBetweenConnectErrorMillis(RECONNECT_MILLIS);
    pool.setTestOnBorrow(tests);
    pool.setValidationQuery(TEST_QUERY);
    return new ConnectionPool(pool, pool::getActiveCount, pool);
  }

  private static ConnectionPool agroal(String url, int size, boolean tests) throws SQLException {
    AgroalDataSourceConfigurationSupplier settings = new AgroalDataSourceConfigurationSupplier();
    settings
        .metricsEnabled()
        .connectionPoolConfiguration()
        .maxSize(size)
        .acquisitionTimeout(Duration.ofMillis(WAIT_MILLIS))
        .connectionValidator(
            tests ? ConnectionValidator.defaultValidator() : ConnectionValidator.emptyValidator())
        .validateOnBorrow(tests)
        .connectionFactoryConfiguration()
        .jdbcUrl(url);
    AgroalDataSource pool = AgroalDataSource.from(settings);
    return new ConnectionPool(pool, () -> (int) pool.getMetrics().activeCount(), pool);
  }
}
