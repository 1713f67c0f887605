package legacy.results;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Hashtable;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.directory.InitialDirContext;

/** Uses JNDI. */
public final class Directories {
  private Directories() {}

  /** Reads a directory that accepts the connection and never answers. */
  @SuppressWarnings({"JdkObsolete", "BanJNDI"})
  public static Object read(int readTimeoutMillis) throws IOException, NamingException {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      Hashtable<String, String> settings = new Hashtable<>();
      settings.put(Context.INITIAL_CONTEXT_FACTORY, "com.sun.jndi.ldap.LdapCtxFactory");
      settings.put(Context.PROVIDER_URL, "ldap://localhost:" + silent.getLocalPort());
      settings.put("java.naming.ldap.version", "3");
      settings.put("com.sun.jndi.ldap.read.timeout", String.valueOf(readTimeoutMillis));
      return new InitialDirContext(settings).getAttributes("ou=a");
    }
  }
}
