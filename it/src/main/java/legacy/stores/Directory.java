package legacy.stores;

import java.io.IOException;
import java.nio.ByteBuffer;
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
import javax.naming.ldap.ExtendedRequest;
import javax.naming.ldap.ExtendedResponse;
import javax.naming.ldap.InitialLdapContext;
import javax.naming.ldap.LdapContext;
import javax.naming.ldap.StartTlsRequest;
import javax.naming.ldap.StartTlsResponse;
import org.jspecify.annotations.Nullable;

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

  /** Asks the pool for so many contexts, one after another, and returns how many it got. */
  public static int pooledContextsThatOpen(String url, int tries) {
    int opened = 0;
    for (int i = 0; i < tries; i++) {
      try {
        new InitialLdapContext(environment(url, POOLED), null).close();
        opened++;
      } catch (NamingException ignored) {
        // A context that fails to open has closed itself.
      }
    }
    return opened;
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

  public static void bindAgain(String context) throws NamingException {
    named(context).reconnect(null);
  }

  public static void askForTls(String context) throws NamingException, IOException {
    ((StartTlsResponse) named(context).extendedOperation(new StartTlsRequest())).negotiate();
  }

  /** Begins a transaction, of which the context's updates are then part, and returns its id. */
  public static byte[] begin(String context) throws NamingException {
    byte[] value =
        named(context).extendedOperation(new Extension("1.3.6.1.1.21.1", null)).getEncodedValue();
    byte[] id = value == null ? new byte[0] : value;
    named(context).setRequestControls(new Control[] {new BasicControl("1.3.6.1.1.21.2", true, id)});
    return id;
  }

  public static void commit(String context, byte[] id) throws NamingException {
    ByteBuffer request = ByteBuffer.allocate(4 + id.length);
    request.put(new byte[] {0x30, (byte) (id.length + 2), 4, (byte) id.length}).put(id);
    named(context).setRequestControls(null);
    named(context).extendedOperation(new Extension("1.3.6.1.1.21.3", request.array()));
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

  /** A request or a response of an extended operation. */
  private static final class Extension implements ExtendedRequest, ExtendedResponse {
    private static final long serialVersionUID = 1;

    private final String id;
    private final byte @Nullable [] value;

    Extension(String id, byte @Nullable [] value) {
      this.id = id;
      this.value = value;
    }

    @Override
    public String getID() {
      return id;
    }

    @Override
    public byte @Nullable [] getEncodedValue() {
      return value;
    }

    @Override
    public ExtendedResponse createExtendedResponse(String name, byte[] answer, int at, int length) {
      return new Extension(name, answer);
    }
  }
}
