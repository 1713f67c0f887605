package legacy.jdbc;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A wrapper whose URL names no host, as one that looks its database up in a store of secrets. */
public final class AliasDriver implements Driver {
  private final String alias;
  private final String realUrl;

  private AliasDriver(String alias, String realUrl) {
    this.alias = alias;
    this.realUrl = realUrl;
  }

  public static void register(String alias, String realUrl) throws SQLException {
    DriverManager.registerDriver(new AliasDriver(alias, realUrl));
  }

  @Override
  public @Nullable Connection connect(String url, Properties properties) throws SQLException {
    return acceptsURL(url) ? DriverManager.getConnection(realUrl, properties) : null;
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.equals(alias);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException();
  }
}
