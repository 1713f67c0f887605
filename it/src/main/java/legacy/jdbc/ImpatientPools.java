package legacy.jdbc;

import com.alibaba.druid.pool.DruidDataSource;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.zaxxer.hikari.HikariDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;

/** Pools of one connection, with a limit of their own on the wait for it. */
public final class ImpatientPools {
  /** The pools that an application may have. */
  public enum Kind {
    HIKARI,
    DBCP,
    TOMCAT,
    C3P0,
    AGROAL,
    DRUID,
    UCP
  }

  private ImpatientPools() {}

  public static void open(String url, Kind kind, int waitMillis) throws Exception {
    Pools.register(url, create(url, kind, waitMillis));
  }

  @SuppressWarnings("deprecation")
  private static DataSource create(String url, Kind kind, int waitMillis) throws Exception {
    switch (kind) {
      case AGROAL:
        return agroal(url, waitMillis);
      case UCP:
        return ucp(url, waitMillis);
      case DRUID:
        OtherPools.open(url, OtherPools.Kind.DRUID);
        ((DruidDataSource) Pools.of(url)).setMaxWait(waitMillis);
        return Pools.of(url);
      default:
        Pools.open(url, Pools.Kind.valueOf(kind.name()), 1);
    }
    DataSource pool = Pools.of(url);
    if (pool instanceof HikariDataSource) {
      ((HikariDataSource) pool)
          .setConnectionTimeout(Math.max(250, waitMillis)); // Its least is 250.
    } else if (pool instanceof BasicDataSource) {
      ((BasicDataSource) pool).setMaxWaitMillis(waitMillis);
    } else if (pool instanceof ComboPooledDataSource) {
      ((ComboPooledDataSource) pool).setCheckoutTimeout(waitMillis);
    } else {
      ((org.apache.tomcat.jdbc.pool.DataSource) pool).setMaxWait(waitMillis);
    }
    return pool;
  }

  private static DataSource agroal(String url, int waitMillis) throws SQLException {
    return AgroalDataSource.from(
        new AgroalDataSourceConfigurationSupplier()
            .connectionPoolConfiguration(
                pool ->
                    pool.maxSize(1)
                        .acquisitionTimeout(Duration.ofMillis(waitMillis))
                        .connectionFactoryConfiguration(each -> each.jdbcUrl(url))));
  }

  /** Its URL must be H2's. */
  private static DataSource ucp(String url, int waitMillis) throws ReflectiveOperationException {
    Class<?> type = Class.forName("oracle.ucp.jdbc.PoolDataSourceImpl");
    Object pool = type.getConstructor().newInstance();
    type.getMethod("setConnectionFactoryClassName", String.class)
        .invoke(pool, "org.h2.jdbcx.JdbcDataSource");
    type.getMethod("setURL", String.class).invoke(pool, url);
    type.getMethod("setMaxPoolSize", int.class).invoke(pool, 1);
    type.getMethod("setInitialPoolSize", int.class).invoke(pool, 1);
    type.getMethod("setConnectionWaitTimeout", int.class).invoke(pool, waitMillis / 1000);
    return (DataSource) pool;
  }
}
