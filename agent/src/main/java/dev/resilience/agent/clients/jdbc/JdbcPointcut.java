package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.clients.jdbc.OtherWorkAdapter.Effect;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassFilter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.Inherited;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import dev.resilience.agent.weave.Shorthands;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Selects JDBC's own methods, by their exact signatures, in whatever implements them. */
final class JdbcPointcut implements Pointcut {
  private static final String STRING = "Ljava/lang/String;";
  private static final List<String> EXECUTES =
      Arrays.asList(
          "execute",
          "executeQuery",
          "executeUpdate",
          "executeLargeUpdate",
          "executeBatch",
          "executeLargeBatch");
  private static final List<String> EXECUTE_PARAMETERS =
      Arrays.asList(
          "()",
          "(" + STRING + ")",
          "(" + STRING + "I)",
          "(" + STRING + "[I)",
          "(" + STRING + "[" + STRING + ")");
  private static final List<String> ROW_CHANGES =
      Arrays.asList("insertRow()", "updateRow()", "deleteRow()");
  private static final List<String> BORROWS =
      Arrays.asList("getConnection()", "getConnection(" + STRING + STRING + ")");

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

  private enum Role {
    STATEMENT,
    CONNECTION,
    RESULT_SET,
    DATA_SOURCE,
    DRIVER
  }

  private final boolean notesParameters;
  private final boolean stopsCalls;
  private final Inherited inherited = new Inherited();

  /** The role of each class that is woven only for a subclass's sake. */
  private final Map<String, Role> inheritedRoles = new ConcurrentHashMap<>();

  JdbcPointcut(boolean notesParameters, boolean stopsCalls) {
    this.notesParameters = notesParameters;
    this.stopsCalls = stopsCalls;
  }

  @Override
  public String key() {
    return "jdbc " + notesParameters + " " + stopsCalls;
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
      return type.mayMention("/sql/") && roleOf(type) == Role.CONNECTION;
    }
    if (type.isJdk() || isPassThrough(type.name)) {
      return false;
    }
    return inherited.includes(type) || (type.mayMention("/sql/") && roleOf(type) != null);
  }

  /** Dynamic proxies and Spring's data sources hand on to what is woven, some of them lazily. */
  private static boolean isPassThrough(String name) {
    return isDynamicProxy(name) || name.startsWith("org.springframework.jdbc.");
  }

  private static boolean isDynamicProxy(String name) {
    return name.contains(".$Proxy") || name.startsWith("$Proxy");
  }

  private @Nullable Role roleOf(ClassShape type) {
    for (ClassShape supertype : type.hierarchy()) {
      switch (supertype.name) {
        case "java.sql.Statement":
        case "java.sql.PreparedStatement":
        case "java.sql.CallableStatement":
          return Role.STATEMENT;
        case "java.sql.Connection":
          return Role.CONNECTION;
        case "javax.sql.DataSource":
          return Role.DATA_SOURCE;
        case "java.sql.Driver":
          return Role.DRIVER;
        case "java.sql.ResultSet":
          return Role.RESULT_SET;
        default:
          break;
      }
    }
    return null;
  }

  @Override
  public void select(ClassShape type, Selection selection) {
    Role own = roleOf(type);
    Role role = own != null ? own : inheritedRoles.get(type.name);
    if (role == null) {
      return;
    }
    Set<MethodShape> shorthands =
        role == Role.CONNECTION && !isDynamicProxy(type.name)
            ? Shorthands.among(type, JdbcPointcut::makesStatement)
            : Collections.emptySet();
    for (MethodShape method : type.methods()) {
      for (Adapter.Factory adapter :
          adaptersFor(role, type.name, method, shorthands.contains(method))) {
        selection.weave(method, "jdbc", adapter);
      }
    }
    for (ClassShape supertype : type.hierarchy()) {
      if (own != null
          && !supertype.isJdk()
          && !ClassShape.hasJdkName(supertype.name)
          && !isPassThrough(supertype.name)
          && roleOf(supertype) == null) {
        for (MethodShape method : supertype.methods()) {
          if (method.isWeavable() && !adaptersFor(role, supertype.name, method, false).isEmpty()) {
            inheritedRoles.put(supertype.name, role);
            inherited.add(supertype, method, selection);
          }
        }
      }
    }
  }

  /** The adapters of one method, with the outermost first. */
  private List<Adapter.Factory> adaptersFor(
      Role role, String className, MethodShape method, boolean isShorthand) {
    List<Adapter.Factory> adapters = new ArrayList<>(0);
    if (!Modifier.isPublic(method.access) || Modifier.isStatic(method.access)) {
      return adapters;
    }
    String signature = method.signature();
    if (role == Role.STATEMENT) {
      addForStatement(method.name, signature.substring(method.name.length()), adapters);
    } else if (role == Role.CONNECTION) {
      if (signature.equals("close()") || method.name.equals("abort")) {
        adapters.add(site -> Loans.closing());
      }
      if (!isDynamicProxy(className)) {
        ConnectionMethods.addAdapters(className, signature, stopsCalls, adapters);
        if (makesStatement(method) && !isShorthand) {
          adapters.add(site -> Noting.ofMaking());
        }
      }
    } else if (role == Role.RESULT_SET) {
      addForResultSet(signature, adapters);
    } else if (role == Role.DATA_SOURCE && BORROWS.contains(signature)) {
      adapters.add(site -> new DataSourceAdapter(site));
      if (Dialect.ofDriver(className) != Dialect.OTHER) {
        adapters.add(site -> Origins.ofDataSource());
      }
    } else if (role == Role.DRIVER
        && signature.equals("connect(" + STRING + "Ljava/util/Properties;)")) {
      adapters.add(site -> new DriverAdapter(site));
      adapters.add(site -> Origins.ofDriver());
    }
    return adapters;
  }

  private void addForResultSet(String signature, List<Adapter.Factory> adapters) {
    if (signature.equals("next()")) {
      adapters.add(site -> new FetchAdapter(site));
    } else if (ROW_CHANGES.contains(signature)) {
      adapters.add(Effect.WRITES);
    } else if (stopsCalls && signature.equals("close()")) {
      adapters.add(Effect.DRAINS);
    }
  }

  private static boolean makesStatement(MethodShape method) {
    return Modifier.isPublic(method.access)
        && !Modifier.isStatic(method.access)
        && (method.name.equals("createStatement")
            || ((method.name.equals("prepareStatement") || method.name.equals("prepareCall"))
                && method.descriptor.startsWith("(" + STRING)))
        && method.descriptor.endsWith(";");
  }

  private void addForStatement(String name, String parameters, List<Adapter.Factory> adapters) {
    boolean mayBeStream =
        name.equals("setObject")
            || name.endsWith("Stream")
            || name.endsWith("lob")
            || name.equals("setSQLXML");
    String signature = name + parameters;
    if (EXECUTES.contains(name) && EXECUTE_PARAMETERS.contains(parameters)) {
      adapters.add(site -> new StatementAdapter(site));
      adapters.add(site -> new LayerAdapter());
    } else if (signature.equals("addBatch(" + STRING + ")")) {
      adapters.add(site -> Noting.ofBatching());
    } else if (signature.equals("cancel()")) {
      adapters.add(site -> Noting.ofCancelling());
    } else if (signature.equals("close()")) {
      adapters.add(site -> Noting.ofClosing());
    } else if (notesParameters && name.startsWith("set") && mayBeStream) {
      adapters.add(site -> Noting.ofParameters());
    }
    if (stopsCalls && (signature.equals("close()") || name.equals("getMoreResults"))) {
      adapters.add(Effect.DRAINS);
    }
  }
}
