package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.jdbc.JdbcMethods.Api;
import dev.resilience.agent.clients.jdbc.connection.ReplacingAdapter;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.Inherited;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import dev.resilience.agent.weave.Shorthands;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Selects JDBC's own methods, by their exact signatures, in whatever implements them. */
final class JdbcPointcut implements Pointcut {
  private static final String STRING = "Ljava/lang/String;";

  /** The types, and for a compiler that writes no throws clause, what their methods look like. */
  private static final String[] CLUES = {
    "java.sql.CallableStatement",
    "java.sql.Connection",
    "java.sql.Driver",
    "java.sql.PreparedStatement",
    "java.sql.ResultSet",
    "java.sql.SQLException",
    "java.sql.Statement",
    "javax.sql.DataSource",
    "()Ljava/sql/Connection;",
    "(" + STRING + STRING + ")Ljava/sql/Connection;",
    "(" + STRING + "Ljava/util/Properties;)Ljava/sql/Connection;",
    "createStatement",
    "executeQuery",
    "prepareCall",
    "prepareStatement"
  };

  /** These packages hold no physical connections, so the start is spared weaving them fully. */
  private static final String[] POOLS = {
    "com.zaxxer.hikari.", ".dbcp", "com.mchange.", "com.alibaba.druid.", "io.agroal."
  };

  private final String key;
  private final JdbcMethods methods;
  private final Inherited inherited = new Inherited();

  /** The interface of each class that is woven only for a subclass's sake. */
  private final Map<String, Api> inheritedApis = new ConcurrentHashMap<>();

  JdbcPointcut(boolean retries, boolean stopsCalls) {
    key = "jdbc " + retries + " " + stopsCalls;
    methods = new JdbcMethods(retries, stopsCalls);
  }

  @Override
  public String key() {
    return key;
  }

  @Override
  public boolean giveClues(ClassFilter classFilter) {
    for (String clue : CLUES) {
      classFilter.addConstant(clue);
    }
    return true;
  }

  @Override
  public boolean mayMatch(ClassShape type) {
    if (isDynamicProxy(type.name)) {
      return type.mayMention("/sql/") && apiOf(type) == Api.CONNECTION;
    }
    if (type.isJdk() || isPassThrough(type.name)) {
      return false;
    }
    return inherited.includes(type) || (type.mayMention("/sql/") && apiOf(type) != null);
  }

  /** Dynamic proxies and Spring's data sources hand on to what is woven, some of them lazily. */
  private static boolean isPassThrough(String name) {
    return isDynamicProxy(name) || name.startsWith("org.springframework.jdbc.");
  }

  private static boolean isDynamicProxy(String name) {
    return name.contains(".$Proxy") || name.startsWith("$Proxy");
  }

  private @Nullable Api apiOf(ClassShape type) {
    for (ClassShape supertype : type.hierarchy()) {
      switch (supertype.name) {
        case "java.sql.Statement":
        case "java.sql.PreparedStatement":
        case "java.sql.CallableStatement":
          return Api.STATEMENT;
        case "java.sql.Connection":
          return Api.CONNECTION;
        case "javax.sql.DataSource":
          return Api.DATA_SOURCE;
        case "java.sql.Driver":
          return Api.DRIVER;
        case "java.sql.ResultSet":
          return Api.RESULT_SET;
        default:
          break;
      }
    }
    return null;
  }

  @Override
  public void select(ClassShape type, Selection selection) {
    Api own = apiOf(type);
    Api api = own != null ? own : inheritedApis.get(type.name);
    if (api == null) {
      return;
    }
    Set<MethodShape> shorthands =
        api == Api.CONNECTION && !isDynamicProxy(type.name)
            ? Shorthands.among(type, JdbcPointcut::makesStatement)
            : Collections.emptySet();
    for (MethodShape method : type.methods()) {
      Iterator<JdbcAdapter> adapters =
          adaptersFor(api, type.name, method, shorthands.contains(method)).iterator();
      while (adapters.hasNext()) {
        JdbcAdapter adapter = adapters.next();
        boolean includesNext = adapter == JdbcAdapter.REPLACEMENT && adapters.hasNext();
        selection.weave(
            method, "jdbc", includesNext ? ReplacingAdapter.around(adapters.next()) : adapter);
      }
    }
    for (ClassShape supertype : type.hierarchy()) {
      if (own != null
          && !supertype.isJdk()
          && !ClassShape.hasJdkName(supertype.name)
          && !isPassThrough(supertype.name)
          && apiOf(supertype) == null) {
        for (MethodShape method : supertype.methods()) {
          if (method.isWeavable() && !adaptersFor(api, supertype.name, method, false).isEmpty()) {
            inheritedApis.put(supertype.name, api);
            inherited.add(supertype, method, selection);
          }
        }
      }
    }
  }

  /**
   * The adapters of one method, with the outermost first, less those that its class cannot need.
   */
  private List<JdbcAdapter> adaptersFor(
      Api api, String className, MethodShape method, boolean isShorthand) {
    List<JdbcAdapter> adapters = methods.adaptersOf(api, method);
    if (adapters.isEmpty()) {
      return adapters;
    }
    if (isDynamicProxy(className)) {
      adapters.retainAll(Collections.singleton(JdbcAdapter.LOAN));
    }
    if (isOfPool(className)) {
      adapters.removeAll(
          Arrays.asList(JdbcAdapter.REPLACEMENT, JdbcAdapter.CONNECTION_USE, JdbcAdapter.CATALOG));
    }
    if (api == Api.CONNECTION && (isShorthand || !makesStatement(method))) {
      adapters.remove(JdbcAdapter.STATEMENT_LIFE);
    }
    if (api == Api.DATA_SOURCE && Dialect.ofDriver(className) == Dialect.OTHER) {
      adapters.remove(JdbcAdapter.ORIGIN);
    }
    return adapters;
  }

  private static boolean isOfPool(String className) {
    for (String pool : POOLS) {
      if (className.contains(pool)) {
        return true;
      }
    }
    return false;
  }

  private static boolean makesStatement(MethodShape method) {
    return Modifier.isPublic(method.access)
        && !Modifier.isStatic(method.access)
        && (method.name.equals("createStatement")
            || ((method.name.equals("prepareStatement") || method.name.equals("prepareCall"))
                && method.descriptor.startsWith("(" + STRING)))
        && method.descriptor.endsWith(";");
  }
}
