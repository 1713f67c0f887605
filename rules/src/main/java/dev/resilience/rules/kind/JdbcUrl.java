package dev.resilience.rules.kind;

import java.util.List;
import java.util.Locale;

/** Which database a JDBC URL leads to. */
public final class JdbcUrl {
  /** May hold a password, so it is only ever matched against. */
  final String lowerCaseText;

  final List<Server> servers;
  final String database;
  private final String target;

  /** One host of a URL. The port is -1 where neither the URL nor its driver's default is known. */
  static final class Server {
    final String host;
    final int port;

    /** A backslash and the name of a SQL Server instance, or nothing. */
    final String instance;

    Server(String host, int port, String instance) {
      this.instance = instance;
      this.host = host.toLowerCase(Locale.ROOT);
      this.port = port;
    }
  }

  JdbcUrl(String text, String driver, List<Server> servers, String database) {
    this.lowerCaseText = text.toLowerCase(Locale.ROOT);
    this.servers = servers;
    this.database = database;
    StringBuilder label = new StringBuilder(servers.isEmpty() ? driver : "");
    for (Server server : servers) {
      label.append(label.length() == 0 ? "" : ",").append(server.host);
      label.append(server.port < 0 ? server.instance : ":" + server.port);
    }
    if (!database.isEmpty()) {
      label.append(servers.isEmpty() ? ':' : '/').append(database);
    }
    target = label.toString();
  }

  /** Never throws: of a URL that it cannot take apart safely, only the driver's name is kept. */
  public static JdbcUrl parse(String url) {
    return new JdbcUrlParser(url.trim()).parse();
  }

  /** A label such as {@code db.internal:5432/orders}, with no user, password or properties. */
  public String target() {
    return target;
  }

  @Override
  public String toString() {
    return target;
  }
}
