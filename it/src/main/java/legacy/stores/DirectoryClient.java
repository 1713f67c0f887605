package legacy.stores;

import java.util.Hashtable;
import javax.naming.NamingException;
import javax.naming.ldap.InitialLdapContext;
import javax.naming.ldap.LdapContext;

/** Takes a context from JNDI's pool for each operation, as most applications do. */
@SuppressWarnings("BanJNDI") // JNDI is the client under test, and talks to the test's own server.
public final class DirectoryClient implements StoreClient.Reading {
  private final Hashtable<String, String> environment;

  public DirectoryClient(int port) {
    environment = Directory.environment("ldap://127.0.0.1:" + port, Directory.POOLED);
  }

  @Override
  public void write(String id) throws NamingException {
    LdapContext context = new InitialLdapContext(environment, null);
    try {
      context.bind(Directory.nameOf(id), null, Directory.entry(id));
    } finally {
      context.close();
    }
  }

  @Override
  public String read(String id) throws NamingException {
    LdapContext context = new InitialLdapContext(environment, null);
    try {
      return context.getAttributes(Directory.nameOf(id)).get("cn").get().toString();
    } finally {
      context.close();
    }
  }

  @Override
  public void misuse() throws NamingException {
    read("no-such-entry");
  }

  @Override
  public boolean catches(Throwable thrown) {
    return thrown instanceof NamingException;
  }

  @Override
  public void close() {}
}
