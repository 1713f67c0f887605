package legacy.jdbc;

import com.alibaba.druid.pool.DruidDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Pools of one connection that the agent knows nothing of. */
public final class OtherPools {
  /** The pools that an application may have. */
  public enum Kind {
    AGROAL,
    DRUID,
    HOME_MADE
  }

  private OtherPools() {}

  public static void open(String url, Kind kind) throws SQLException {
    Pools.register(
        url,
        kind == Kind.AGROAL ? agroal(url) : kind == Kind.DRUID ? druid(url) : new SimplePool(url));
  }

  /** These two check that their connection is open, and fail if it is not. */
  @SuppressWarnings("deprecation")
  public static void openOneThatOnlyChecks(String url, boolean springs) {
    if (springs) {
      Pools.register(url, new SingleConnectionDataSource(url, true));
      return;
    }
    org.postgresql.ds.PGPoolingDataSource pool = new org.postgresql.ds.PGPoolingDataSource();
    pool.setUrl(url);
    pool.setDataSourceName(url);
    pool.setMaxConnections(1);
    Pools.register(url, pool);
  }

  /** The pool that comes with MariaDB's driver. */
  public static void openMariaDbs(String url) throws ReflectiveOperationException {
    Class<?> type = Class.forName("org.mariadb.jdbc.MariaDbPoolDataSource");
    Pools.register(
        url, (DataSource) type.getConstructor(String.class).newInstance(url + "&maxPoolSize=1"));
  }

  private static DataSource agroal(String url) throws SQLException {
    return AgroalDataSource.from(
        new AgroalDataSourceConfigurationSupplier()
            .connectionPoolConfiguration(
                pool -> pool.maxSize(1).connectionFactoryConfiguration(each -> each.jdbcUrl(url))));
  }

  private static DataSource druid(String url) {
    DruidDataSource pool = new DruidDataSource();
    pool.setUrl(url);
    pool.setMaxActive(1);
    return pool;
  }
}
