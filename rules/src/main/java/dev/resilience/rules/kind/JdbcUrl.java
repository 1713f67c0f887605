package dev.resilience.rules.kind;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Which database a JDBC URL leads to. */
public final class JdbcUrl {
  /**
   * The URL as written, and as the driver inside any wrappers gets it. Either may hold a password,
   * so they are only ever matched against.
   */
  final List<String> lowerCaseTexts = new ArrayList<>();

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

  JdbcUrl(List<String> texts, String driver, List<Server> servers, String database) {
    for (String text : texts) {
      lowerCaseTexts.add(text.toLowerCase(Locale.ROOT));
    }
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

  /** Whether the text has the form of a URL. */
  public static boolean isUrl(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    return lower.startsWith("jdbc:") || lower.startsWith("jdbc-secretsmanager:");
  }

  public boolean namesServers() {
    return !servers.isEmpty();
  }

  /**
   * The inner URL's database, which also matches the patterns that this wrapper's URL starts with.
   */
  public JdbcUrl around(JdbcUrl inner) {
    List<String> texts = new ArrayList<>(lowerCaseTexts);
    texts.addAll(inner.lowerCaseTexts);
    return new JdbcUrl(texts, "", inner.servers, inner.database);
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
