package legacy.stores;

import java.io.IOException;
import java.util.Hashtable;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.Context;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.directory.Attributes;
import javax.naming.directory.BasicAttributes;
import javax.naming.directory.SearchControls;
import javax.naming.directory.SearchResult;
import javax.naming.ldap.BasicControl;
import javax.naming.ldap.Control;
import javax.naming.ldap.InitialLdapContext;
import javax.naming.ldap.LdapContext;
import javax.naming.ldap.StartTlsRequest;
import javax.naming.ldap.StartTlsResponse;

/** Contexts of JNDI's LDAP provider, which a test opens by name and uses step by step. */
@SuppressWarnings({
  "BanJNDI",
  "JdkObsolete"
}) // JNDI is the client under test, and takes a Hashtable.
public final class Directory {
  public static final String BASE = "dc=test";
  public static final String ADMIN = "cn=admin," + BASE;
  public static final String PASSWORD = "test-only";
  public static final String POOLED = "com.sun.jndi.ldap.connect.pool=true";

  private static final Map<String, LdapContext> CONTEXTS = new ConcurrentHashMap<>();
  private static final Map<String, NamingEnumeration<SearchResult>> SEARCHES =
      new ConcurrentHashMap<>();

  private Directory() {}

  /** The settings are pairs of the form {@code key=value}, with spaces between them. */
  public static Hashtable<String, String> environment(String urls, String settings) {
    Hashtable<String, String> environment = new Hashtable<>();
    environment.put(Context.INITIAL_CONTEXT_FACTORY, "com.sun.jndi.ldap.LdapCtxFactory");
    environment.put(Context.PROVIDER_URL, urls);
    environment.put(Context.SECURITY_PRINCIPAL, ADMIN);
    environment.put(Context.SECURITY_CREDENTIALS, PASSWORD);
    for (String setting : settings.split(" ", -1)) {
      int equals = setting.indexOf('=');
      if (equals > 0) {
        environment.put(setting.substring(0, equals), setting.substring(equals + 1));
      }
    }
    return environment;
  }

  static String nameOf(String id) {
    return "cn=" + id + "," + BASE;
  }

  static Attributes entry(String id) {
    Attributes entry = new BasicAttributes("objectClass", "device");
    entry.put("cn", id);
    return entry;
  }

  public static void open(String context, String urls, String settings) throws NamingException {
    CONTEXTS.put(context, new InitialLdapContext(environment(urls, settings), null));
  }

  public static void close(String context) throws NamingException {
    named(context).close();
  }

  public static void add(String context, String id) throws NamingException {
    named(context).bind(nameOf(id), null, entry(id));
  }

  public static void rebind(String context, String id) throws NamingException {
    named(context).rebind(nameOf(id), null, entry(id));
  }

  public static String read(String context, String id) throws NamingException {
    return named(context).getAttributes(nameOf(id)).get("cn").get().toString();
  }

  public static void becomeAnonymous(String context) throws NamingException {
    named(context).addToEnvironment(Context.SECURITY_AUTHENTICATION, "none");
    named(context).reconnect(null);
  }

  public static void askForTls(String context) throws NamingException, IOException {
    ((StartTlsResponse) named(context).extendedOperation(new StartTlsRequest())).negotiate();
  }

  /** Begins a search for one id, which waits for changes if it is persistent. */
  public static void search(String context, String id, boolean persistent) throws NamingException {
    byte[] refreshAndPersist = {0x30, 3, 0x0a, 1, 3};
    Control synchronize = new BasicControl("1.3.6.1.4.1.4203.1.9.1.1", true, refreshAndPersist);
    named(context).setRequestControls(persistent ? new Control[] {synchronize} : null);
    SEARCHES.put(context, named(context).search(BASE, "(cn=" + id + ")", new SearchControls()));
    named(context).setRequestControls(null);
  }

  public static String next(String context) throws NamingException {
    return Objects.requireNonNull(SEARCHES.get(context)).next().getName();
  }

  public static boolean hasMoreElements(String context) {
    return Objects.requireNonNull(SEARCHES.get(context)).hasMoreElements();
  }

  private static LdapContext named(String context) {
    return Objects.requireNonNull(CONTEXTS.get(context));
  }
}
