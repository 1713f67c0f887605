package dev.resilience.agent.peers;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes a protocol by what a client sends first, or by its usual port. A protocol that has a
 * kind of rule goes by that kind's key.
 */
public final class Protocols {
  /** The name for an encrypted connection whose content is unknown. */
  public static final String TLS = "tls";

  /** How many bytes {@link #ofFirstBytes} can use. A TLS greeting names its protocols early. */
  public static final int BYTES_NEEDED = 1024;

  private static final String REQUEST_LINE =
      "([A-Z]{3,9}) (/[^ ?#\r\n]*)[^ \r\n]* HTTP/1\\.[01]\r?\n";

  /** Each protocol's name, and a regular expression for its start with one character a byte. */
  private static final String[][] GREETINGS = {
    {"http", REQUEST_LINE},
    {"http", "PRI \\* HTTP/2\\.0\r\n"},
    {"http", "\\x16\\x03.*\\x08http/1\\.1"},
    {TLS, "\\x16\\x03"},
    {"http-proxy", "[A-Z]{3,9} [^ /\r\n][^ \r\n]* HTTP/1\\."},
    {"smtp", "(?i)(EHLO|HELO) "},
    {"redis", "\\*\\d+\r\n\\$\\d+\r\n"},
    // A message's length and number, and then a bind, a search or an extended request.
    {"ldap", "\\x30([\\x05-\\x7f]|\\x81.|\\x82..|\\x84....)\\x02(\\x01.|\\x02..)[\\x60\\x63\\x77]"},
    {"amqp", "AMQP\\x00\\x00\\x09\\x01"},
    {"jms", ".{5}ActiveMQ"},
    {"mongodb", ".{8}\\x00{4}[\\xd4\\xdd]\\x07\\x00\\x00"},
    // PostgreSQL's request for TLS, or its start-up message.
    {"jdbc", "\\x00\\x00..(\\x04\\xd2\\x16\\x2f|\\x00\\x03\\x00.user)"},
    {"ssh", "SSH-[12]\\."},
  };

  /** Is filled on demand, since an application whose clients are all guarded needs none. */
  private static final Map<String, Pattern> COMPILED = new ConcurrentHashMap<>();

  private static final String[][] PORTS = {
    {"http", "80", "443", "8080", "8443", "9200"},
    {"jdbc", "1433", "1521", "3306", "5432"},
    {"redis", "6379"},
    {"mongodb", "27017"},
    {"kafka", "9092", "9093"},
    {"jms", "1414", "61616", "61617"},
    {"amqp", "5671", "5672"},
    {"ldap", "389", "636", "3268", "3269"},
    {"smtp", "25", "465", "587"},
    {"ftp", "21"},
    {"ssh", "22"},
    {"imap", "143", "993"},
    {"pop3", "110", "995"},
    {"zookeeper", "2181"},
    {"cassandra", "9042"},
    {"memcached", "11211"},
  };

  private Protocols() {}

  /** Takes the bytes as ISO 8859-1, and returns null for a protocol that is not known. */
  public static @Nullable String ofFirstBytes(String bytes) {
    for (String[] greeting : GREETINGS) {
      if (matcher(greeting[1], bytes).lookingAt()) {
        return greeting[0];
      }
    }
    return null;
  }

  private static Matcher matcher(String regex, String bytes) {
    return COMPILED
        .computeIfAbsent(regex, it -> Pattern.compile(it, Pattern.DOTALL))
        .matcher(bytes);
  }

  public static @Nullable String ofPort(int port) {
    for (String[] row : PORTS) {
      for (int i = 1; i < row.length; i++) {
        if (Integer.parseInt(row[i]) == port) {
          return row[0];
        }
      }
    }
    return null;
  }

  /**
   * Writes the HTTP request that begins with these bytes as a pattern, as far as it can be read.
   */
  public static String httpPattern(String bytes, String target) {
    Matcher line = matcher(REQUEST_LINE, bytes);
    if (line.lookingAt()) {
      return line.group(1) + " http://" + target + line.group(2);
    }
    return (bytes.startsWith("\u0016") ? "https://" : "http://") + target;
  }
}
