package dev.resilience.agent.clients;

import dev.resilience.agent.clients.addresses.Addresses;
import dev.resilience.agent.clients.apache.Apache;
import dev.resilience.agent.clients.axis.Axis;
import dev.resilience.agent.clients.blocking.Blocking;
import dev.resilience.agent.clients.consumers.Consumers;
import dev.resilience.agent.clients.frameworks.Frameworks;
import dev.resilience.agent.clients.interrupts.InterruptPoints;
import dev.resilience.agent.clients.jdkhttp.JdkHttp;
import dev.resilience.agent.clients.jetty.Jetty;
import dev.resilience.agent.clients.method.MethodClient;
import dev.resilience.agent.clients.okhttp.OkHttp;
import dev.resilience.agent.clients.paths.InboundPaths;
import dev.resilience.agent.clients.periodic.PeriodicTasks;
import dev.resilience.agent.clients.servlet.Servlets;
import dev.resilience.agent.clients.transactions.Transactions;
import dev.resilience.agent.clients.urlconnection.UrlConnections;
import dev.resilience.agent.clients.webclient.WebClients;
import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.rules.kind.Kind;
import dev.resilience.rules.kind.Kinds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lists the supported clients. Only those that the rules need are woven.
 *
 * <p>A kind of call brings its client along: that of {@code ldap} is the class {@code
 * clients.ldap.Ldap}. Any other client has a line here.
 */
public final class Clients {
  private static final String PACKAGE = "dev.resilience.agent.clients.";
  private static final List<Client> ALL = all();

  /** The rules that pointcuts were last made for, and the clients that they needed then. */
  private static @Nullable ActiveRules wovenFor;

  private static List<Client> woven = Collections.emptyList();

  private Clients() {}

  /** Where two of them weave one method, the advice of the earlier one is the outer. */
  private static List<Client> all() {
    List<Client> all = new ArrayList<>();
    Collections.addAll(
        all,
        new PeriodicTasks(),
        new MethodClient(),
        new Apache(),
        new JdkHttp(),
        new OkHttp(),
        new UrlConnections(),
        new WebClients(),
        new Jetty(),
        new Axis(),
        new Frameworks(),
        new Addresses(),
        new RenamedClients(),
        new Transactions(),
        new InboundPaths(),
        new Servlets(),
        new Consumers());
    for (Kind<?> kind : Kinds.ALL) {
      boolean isListedAbove = kind == Kinds.METHOD || kind == Kinds.HTTP || kind == Kinds.INBOUND;
      if (!isListedAbove) {
        all.add(clientOf(kind.key));
      }
    }
    Collections.addAll(all, new Blocking(), new InterruptPoints());
    return all;
  }

  private static Client clientOf(String key) {
    String simpleName = Character.toUpperCase(key.charAt(0)) + key.substring(1);
    String name = PACKAGE + key + "." + simpleName;
    try {
      return Class.forName(name).asSubclass(Client.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the kind " + key + " needs the public class " + name, e);
    }
  }

  public static synchronized List<Pointcut> pointcuts(ActiveRules rules, Events events) {
    wovenFor = rules;
    woven = neededBy(rules);
    List<Pointcut> all = new ArrayList<>();
    for (Client client : woven) {
      all.addAll(client.pointcuts(rules, events));
    }
    return all;
  }

  /** Whether the same rules now need other clients, since the application has loaded a library. */
  public static synchronized boolean areOutdated() {
    return wovenFor != null && !woven.equals(neededBy(wovenFor));
  }

  /** The folders below {@code clients} of the clients that these rules need. */
  public static List<String> foldersNeededBy(ActiveRules rules) {
    List<String> folders = new ArrayList<>();
    for (Client client : neededBy(rules)) {
      String name = client.getClass().getName();
      int end = name.indexOf('.', PACKAGE.length());
      if (end > 0) {
        folders.add(name.substring(PACKAGE.length(), end));
      }
    }
    return folders;
  }

  private static List<Client> neededBy(ActiveRules rules) {
    List<Client> needed = new ArrayList<>();
    for (Client client : ALL) {
      if (client.isNeeded(rules)) {
        needed.add(client);
      }
    }
    return needed;
  }
}
