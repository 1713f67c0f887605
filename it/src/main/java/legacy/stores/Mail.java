package legacy.stores;

import static legacy.stores.ByName.call;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/** Uses JavaMail or Jakarta Mail, whichever is on the class path, and so calls it by name. */
public final class Mail {
  public static final String USER = "shop";
  public static final String PASSWORD = "test-only";

  private static final String API =
      Mail.class.getResource("/jakarta/mail/Session.class") != null ? "jakarta" : "javax";

  /** The transports that stay connected, by their server's port. */
  private static final Map<Integer, Object> TRANSPORTS = new ConcurrentHashMap<>();

  private Mail() {}

  /** Connects, sends and closes, as {@code Transport.send} does. */
  public static void send(int port, String subject) throws Exception {
    call(type("Transport"), "send", message(session(port), subject));
  }

  /** Sends a message with a file attached. */
  public static void sendFile(int port, String file) throws Exception {
    Object part = type("internet.MimeBodyPart").getConstructor().newInstance();
    call(part, "attachFile", file);
    Object parts = type("internet.MimeMultipart").getConstructor().newInstance();
    call(parts, "addBodyPart", part);
    Object message = message(session(port), "file");
    call(message, "setContent", parts);
    call(type("Transport"), "send", message);
  }

  /** Connects a transport, which is kept. */
  public static void logIn(int port, String password) throws Exception {
    Object session = session(port);
    ((Properties) call(session, "getProperties")).put("mail.smtp.auth", "true");
    Object transport = call(session, "getTransport", "smtp");
    call(transport, "connect", "127.0.0.1", USER, password);
    TRANSPORTS.put(port, transport);
  }

  public static void sendOnKeptTransport(int port, String subject) throws Exception {
    Object message = message(session(port), subject);
    call(kept(port), "sendMessage", message, call(message, "getAllRecipients"));
  }

  /** Sends a message whose content takes this long to open. */
  public static void sendSlowSourceOnKeptTransport(int port, int millis) throws Exception {
    InvocationHandler slow =
        (proxy, method, arguments) -> {
          if (!method.getName().equals("getInputStream")) {
            return "application/octet-stream";
          }
          Thread.sleep(millis);
          return new ByteArrayInputStream(new byte[1]);
        };
    Class<?>[] source = {Class.forName(API + ".activation.DataSource")};
    Object content = Proxy.newProxyInstance(Mail.class.getClassLoader(), source, slow);
    Object message = message(session(port), "slow");
    call(
        message,
        "setDataHandler",
        call(Class.forName(API + ".activation.DataHandler"), "new", content));
    call(message, "setHeader", "Content-Transfer-Encoding", "base64");
    call(kept(port), "sendMessage", message, call(message, "getAllRecipients"));
  }

  public static Object isConnected(int port) throws Exception {
    return call(kept(port), "isConnected");
  }

  static Class<?> type(String name) {
    try {
      return Class.forName(API + ".mail." + name);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object kept(int port) {
    return Objects.requireNonNull(TRANSPORTS.get(port));
  }

  private static Object session(int port) throws Exception {
    Properties properties = new Properties();
    properties.put("mail.smtp.host", "127.0.0.1");
    properties.put("mail.smtp.port", String.valueOf(port));
    properties.put("mail.smtp.localhost", "localhost");
    properties.put("mail.from", "shop@localhost");
    return call(type("Session"), "getInstance", properties);
  }

  private static Object message(Object session, String subject) throws Exception {
    String text =
        "From: shop@localhost\r\nTo: buyer@localhost\r\nSubject: " + subject + "\r\n\r\nHi";
    InputStream source = new ByteArrayInputStream(text.getBytes(StandardCharsets.US_ASCII));
    return call(type("internet.MimeMessage"), "new", session, source);
  }
}
