package dev.resilience.rules.kind;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the drivers' URL forms apart. Only text that is known to be a host or a name is kept. */
final class JdbcUrlParser {
  /** These wrappers are known by name, since they may also wrap a driver that is not. */
  private static final String WRAPPERS =
      "(?:(?:p6spy|otel|log4jdbc|tracing|aws-wrapper|jtds):){0,3}";

  /** Any words before one of these drivers are taken for wrappers. */
  private static final String DRIVERS =
      "postgresql|mysql|mariadb|sqlserver|oracle|db2|sybase|h2|sqlite|hsqldb|derby|duckdb";

  private static final Pattern DRIVER =
      Pattern.compile(
          "(?i)jdbc(?:-secretsmanager)?:(?:(?:[\\w-]{1,40}:){0,3}?(?=(?:"
              + DRIVERS
              + ")[:+])|"
              + WRAPPERS
              + ")([\\w-]{1,40})(\\+srv)?(?::|$)");

  private static final Pattern NETWORK = Pattern.compile("[\\w:.+-]{0,40}//");

  /** Sybase's and Exasol's URLs have their host with no slashes before it. */
  private static final Pattern BARE_NETWORK = Pattern.compile("(?i)sybase:tds:|exa:");

  private static final Pattern SERVER =
      Pattern.compile("(\\[[\\w:.%]+\\]|[\\w.-]*)(?:\\\\([\\w$-]+))?(?::(\\d{1,5}))?");
  private static final Pattern HOST_OR_PORT =
      Pattern.compile("(?i)[(,]\\s*+(host|port)\\s*+=\\s*+([\\w.:\\[\\]-]+)");
  private static final Pattern SERVICE =
      Pattern.compile("(?i)\\(\\s*+(?:service_name|sid)\\s*+=\\s*+([\\w.$#-]+)");
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\w.$#%-]*+(?![=@])");
  private static final Pattern FILE = Pattern.compile("[^;?=@\\p{Cntrl}]*+(?![=@])");
  private static final Pattern ORACLE_USER =
      Pattern.compile("[^\"@]*+(?:\"[^\"]*+\"[^\"@]*+){0,2}@");
  private static final Pattern USER_OF_EACH_HOST =
      Pattern.compile("(?<=^|,)[\\w.%-]++:[^@,]*+@(?=[\\w\\[])");
  private static final Pattern ORACLE_SID = Pattern.compile("(.+:\\d+):([\\w.$#]+)");

  /** Matches MySQL's list of hosts in brackets, but not an IPv6 address. */
  private static final Pattern HOST_LIST = Pattern.compile("\\[[^\\[\\],]*+,[^\\[\\]]*+\\]");

  private static final List<String> WITH_QUERY_STRING =
      Arrays.asList("postgresql", "mysql", "mariadb");
  private static final List<String> EMBEDDED =
      Arrays.asList("h2", "sqlite", "hsqldb", "derby", "duckdb");

  private final String url;
  private final List<JdbcUrl.Server> servers = new ArrayList<>();
  private String driver = "jdbc";
  private String database = "";

  /** Whether the host names a DNS record that lists the servers and their ports. */
  private boolean isServiceRecord;

  JdbcUrlParser(String url) {
    this.url = url;
  }

  JdbcUrl parse() {
    Matcher start = DRIVER.matcher(url);
    String unwrapped = url;
    if (start.lookingAt()) {
      driver = start.group(1).toLowerCase(Locale.ROOT);
      String rest = url.substring(start.end());
      unwrapped = "jdbc:" + url.substring(start.start(1));
      isServiceRecord = start.group(2) != null;
      String network = leading(NETWORK, rest);
      String bare = leading(BARE_NETWORK, url.substring(start.start(1)));
      if (driver.equals("oracle") && !rest.startsWith("//")) {
        readOracle(rest);
      } else if (network.isEmpty() && !bare.isEmpty()) {
        readNetwork(url.substring(start.start(1) + bare.length()));
      } else if (!network.isEmpty() && !driver.equals("sqlite") && !network.startsWith("file:")) {
        readNetwork(rest.substring(network.length()));
      } else if (EMBEDDED.contains(driver)) {
        database = leading(FILE, rest);
      } else if (driver.equals("postgresql")) {
        readNetwork("/" + rest);
      } else if (rest.indexOf('@') < 0 && NAME.matcher(before(rest, "?;")).matches()) {
        database = before(rest, "?;");
      }
    }
    return new JdbcUrl(Arrays.asList(url, unwrapped), driver, servers, database);
  }

  private void readNetwork(String text) {
    String rest = withoutUser(text);
    String hosts = before(rest, "/?;");
    String path = rest.startsWith("/", hosts.length()) ? rest.substring(hosts.length() + 1) : "";
    database = leading(EMBEDDED.contains(driver) ? FILE : NAME, path);
    if (database.isEmpty()) {
      database = leading(NAME, property(rest, "databaseName|database"));
    }
    String named = leading(NAME, parameter(rest, driver.equals("mariadb") ? "database" : "dbname"));
    database = named.isEmpty() || !WITH_QUERY_STRING.contains(driver) ? database : named;
    if (database.isEmpty() && driver.equals("sybase")) {
      database = leading(NAME, parameter(rest, "(?i)ServiceName"));
    }
    if (driver.equals("mysql") && HOST_LIST.matcher(hosts).matches()) {
      hosts = hosts.substring(1, hosts.length() - 1);
    } else if (driver.equals("postgresql") && !parameter(rest, "host").isEmpty()) {
      hosts = parameter(rest, "host");
    }
    if (hosts.indexOf('(') >= 0) {
      readKeyedServers(hosts);
      // A parenthesis that closes later means that the slash was inside a value.
      database =
          hosts.lastIndexOf('(') < hosts.lastIndexOf(')') && before(path, "(").indexOf(')') < 0
              ? database
              : "";
      return;
    }
    hosts = hosts.isEmpty() ? property(rest, "serverName|server") : hosts;
    String port =
        driver.equals("postgresql") ? parameter(rest, "port") : property(rest, "portNumber|port");
    String instance = property(rest, "instanceName");
    hosts +=
        instance.isEmpty() || hosts.contains("\\") || hosts.contains(":") ? "" : "\\" + instance;
    readServers(port.isEmpty() || hosts.contains(":") ? hosts : hosts + ":" + port);
  }

  /** An {@code @} ends the user and password, unless it is in a property's value. */
  private static String withoutUser(String text) {
    String hosts = before(text, "/?;");
    String bare = USER_OF_EACH_HOST.matcher(hosts).replaceAll("");
    if (hosts.contains(",") && bare.indexOf('@') < 0 && text.indexOf('@', hosts.length()) < 0) {
      return bare + text.substring(hosts.length());
    }
    int at = hosts.contains("=") && hosts.contains("(") ? -1 : hosts.lastIndexOf('@');
    return text.substring(Math.max(at, before(text, "=").lastIndexOf('@')) + 1);
  }

  private void readOracle(String text) {
    String user = leading(ORACLE_USER, text);
    if (user.isEmpty()) {
      return;
    }
    String rest = text.substring(user.length());
    rest = before(rest.substring(before(rest, "=").lastIndexOf('@') + 1), "?");
    rest = rest.substring(rest.lastIndexOf('@') + 1).trim();
    if (rest.startsWith("(")) {
      readKeyedServers(rest);
      Matcher service = SERVICE.matcher(rest);
      database = service.find() ? service.group(1) : "";
      return;
    }
    Matcher sid = ORACLE_SID.matcher(rest);
    if (NAME.matcher(rest).matches()) {
      database = rest; // An alias from tnsnames.ora.
    } else {
      rest = sid.matches() ? sid.group(1) + "/" + sid.group(2) : rest;
      readNetwork(rest.substring(leading(NETWORK, rest).length()));
    }
  }

  private void readServers(String hosts) {
    for (String host : hosts.split(",", -1)) {
      Matcher server = SERVER.matcher(host.trim());
      if (!server.matches()) {
        servers.clear();
        database = "";
        return;
      }
      String instance = server.group(2);
      // A named SQL Server instance has no fixed port.
      int port =
          server.group(3) != null
              ? Address.port(server.group(3))
              : instance == null ? defaultPort() : -1;
      servers.add(
          new JdbcUrl.Server(
              server.group(1).isEmpty() ? "localhost" : server.group(1),
              port,
              instance == null || port >= 0 ? "" : "\\" + instance));
    }
  }

  /** Reads Oracle's descriptors and MySQL's {@code (host=a,port=1)}. */
  private void readKeyedServers(String text) {
    Matcher pair = HOST_OR_PORT.matcher(text);
    List<String> hosts = new ArrayList<>();
    Map<Integer, Integer> ports = new HashMap<>();
    boolean portLeads = false;
    while (pair.find()) {
      if (pair.group(1).equalsIgnoreCase("host")) {
        hosts.add(pair.group(2));
      } else {
        portLeads |= hosts.isEmpty();
        ports.put(hosts.size() - (portLeads ? 0 : 1), Address.port(pair.group(2)));
      }
    }
    for (int i = 0; i < hosts.size(); i++) {
      servers.add(new JdbcUrl.Server(hosts.get(i), ports.getOrDefault(i, defaultPort()), ""));
    }
  }

  private int defaultPort() {
    if (isServiceRecord) {
      return -1;
    }
    switch (driver) {
      case "postgresql":
        return 5432;
      case "mysql":
      case "mariadb":
        return 3306;
      case "sqlserver":
        return 1433;
      case "oracle":
        return 1521;
      case "h2":
        return 9092;
      default:
        return -1;
    }
  }

  private static String property(String text, String names) {
    Matcher property =
        Pattern.compile("(?i);\\s*+(?:" + names + ")\\s*+=\\s*+\\{?([^;}]*)").matcher(text);
    return property.find() ? property.group(1).trim() : "";
  }

  /** Reads a parameter of the query string, whose values take precedence over the address. */
  private static String parameter(String text, String name) {
    Matcher parameter = Pattern.compile("[?&]" + name + "=([^&]*)").matcher(text);
    return parameter.find() ? parameter.group(1) : "";
  }

  private static String leading(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    return matcher.lookingAt() ? matcher.group() : "";
  }

  private static String before(String text, String stops) {
    int end = 0;
    while (end < text.length() && stops.indexOf(text.charAt(end)) < 0) {
      end++;
    }
    return text.substring(0, end);
  }
}
