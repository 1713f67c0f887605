package legacy.stores;

import static legacy.stores.ByName.call;

import java.net.ConnectException;
import java.util.concurrent.atomic.AtomicInteger;

/** Changes a directory in Spring LDAP's transactions. */
public final class SpringDirectory {
  private static final String MANAGER = "transaction.compensating.manager.";

  private final Object manager;
  private final Object template;
  private final AtomicInteger methodRuns = new AtomicInteger();

  private SpringDirectory(String url) throws Exception {
    Object source = create("core.support.LdapContextSource");
    call(source, "setUrl", url);
    call(source, "setUserDn", Directory.ADMIN);
    call(source, "setPassword", Directory.PASSWORD);
    call(source, "afterPropertiesSet");
    Object transactional = create(MANAGER + "TransactionAwareContextSourceProxy", source);
    manager = create(MANAGER + "ContextSourceTransactionManager");
    call(manager, "setContextSource", transactional);
    call(
        manager,
        "setRenamingStrategy",
        create("transaction.compensating.support.DefaultTempEntryRenamingStrategy"));
    template = create("core.LdapTemplate", transactional);
  }

  /**
   * Adds one entry, and then gives the thread another name, and so another rule. Under that it
   * reads the entry, deletes another, ends with "commit" or "rollback", and reads again.
   */
  public static void replace(String url, String old, String next, String thread, String end)
      throws Exception {
    SpringDirectory directory = new SpringDirectory(url);
    Object transaction = directory.begin();
    directory.add(next);
    Thread.currentThread().setName(thread);
    call(directory.template, "lookup", Directory.nameOf(next));
    call(directory.template, "unbind", Directory.nameOf(old));
    call(directory.manager, end, transaction);
    Directory.read("direct", "ann");
  }

  /** Returns how often a method ran that changed the transaction and then failed. */
  public static int runsOfAFailingMethod(String url, String id) throws Exception {
    SpringDirectory directory = new SpringDirectory(url);
    Object transaction = directory.begin();
    try {
      directory.addAndFail(id);
    } catch (ConnectException expected) {
      call(directory.manager, "rollback", transaction);
    }
    return directory.methodRuns.get();
  }

  /** A {@code method} rule retries this method. */
  public void addAndFail(String id) throws Exception {
    add(id + methodRuns.incrementAndGet());
    throw new ConnectException("another service is down");
  }

  private Object begin() throws Exception {
    return call(manager, "getTransaction", (Object) null);
  }

  private void add(String id) throws Exception {
    call(template, "bind", Directory.nameOf(id), null, Directory.entry(id));
  }

  private static Object create(String type, Object... arguments) throws Exception {
    return call(Class.forName("org.springframework.ldap." + type), "new", arguments);
  }
}
