package dev.resilience.agent.clients.jdbc;

import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.ClassShape;
import dev.resilience.agent.weave.Inherited;
import dev.resilience.agent.weave.MethodShape;
import dev.resilience.agent.weave.Pointcut;
import dev.resilience.agent.weave.Selection;
import dev.resilience.agent.weave.Shorthands;
import dev.resilience.agent.weave.Sieve;
import java.lang.reflect.Modifier;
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
  private static final List<String> CONNECTION_METHODS =
      Arrays.asList(
          "commit()",
          "rollback()",
          "rollback(Ljava/sql/Savepoint;)",
          "close()",
          "setAutoCommit(Z)",
          "isValid(I)");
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
  private final boolean stopsFetches;
  private final Inherited inherited = new Inherited();

  /** The role of each class that is woven only for a subclass's sake. */
  private final Map<String, Role> inheritedRoles = new ConcurrentHashMap<>();

  JdbcPointcut(boolean notesParameters, boolean stopsFetches) {
    this.notesParameters = notesParameters;
    this.stopsFetches = stopsFetches;
  }

  @Override
  public String key() {
    return "jdbc " + notesParameters + " " + stopsFetches;
  }

  @Override
  public boolean giveClues(Sieve sieve) {
    for (String clue : CLUES) {
      sieve.addConstant(clue);
    }
    return true;
  }

  @Override
  public boolean mayMatch(ClassShape type) {
    if (type.isJdk() || isPassThrough(type.name)) {
      return false;
    }
    return inherited.includes(type) || (type.mayMention("/sql/") && roleOf(type) != null);
  }

  /** Dynamic proxies and Spring's data sources hand on to what is woven, some of them lazily. */
  private static boolean isPassThrough(String name) {
    return name.contains(".$Proxy") || name.startsWith("org.springframework.jdbc.");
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
          return stopsFetches ? Role.RESULT_SET : null;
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
        role == Role.CONNECTION
            ? Shorthands.among(type, JdbcPointcut::makesStatement)
            : Collections.emptySet();
    for (MethodShape method : type.methods()) {
      Adapter.Factory adapter = adapterFor(role, method);
      if (adapter != null && !shorthands.contains(method)) {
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
          if (method.isWeavable() && adapterFor(role, method) != null) {
            inheritedRoles.put(supertype.name, role);
            inherited.add(supertype, method, selection);
          }
        }
      }
    }
  }

  private Adapter.@Nullable Factory adapterFor(Role role, MethodShape method) {
    if (!Modifier.isPublic(method.access) || Modifier.isStatic(method.access)) {
      return null;
    }
    String signature = method.signature();
    switch (role) {
      case STATEMENT:
        return statementAdapter(method.name, signature.substring(method.name.length()));
      case CONNECTION:
        if (makesStatement(method)) {
          return site -> Noting.ofMaking();
        }
        return CONNECTION_METHODS.contains(signature) ? site -> new ConnectionAdapter(site) : null;
      case RESULT_SET:
        return signature.equals("next()") ? site -> new FetchAdapter(site) : null;
      case DATA_SOURCE:
        return BORROWS.contains(signature) ? site -> new DataSourceAdapter(site) : null;
      case DRIVER:
        return signature.equals("connect(" + STRING + "Ljava/util/Properties;)")
            ? site -> new DriverAdapter(site)
            : null;
    }
    throw new AssertionError(role);
  }

  private static boolean makesStatement(MethodShape method) {
    return Modifier.isPublic(method.access)
        && !Modifier.isStatic(method.access)
        && (method.name.equals("createStatement")
            || ((method.name.equals("prepareStatement") || method.name.equals("prepareCall"))
                && method.descriptor.startsWith("(" + STRING)))
        && method.descriptor.endsWith(";");
  }

  private Adapter.@Nullable Factory statementAdapter(String name, String parameters) {
    if (EXECUTES.contains(name) && EXECUTE_PARAMETERS.contains(parameters)) {
      return site -> new StatementAdapter(site);
    }
    if (name.equals("cancel") && parameters.equals("()")) {
      return site -> Noting.ofCancelling();
    }
    if (name.equals("close") && parameters.equals("()")) {
      return site -> Noting.ofClosing();
    }
    boolean mayBeStream =
        name.equals("setObject")
            || name.endsWith("Stream")
            || name.endsWith("lob")
            || name.equals("setSQLXML");
    return notesParameters && name.startsWith("set") && mayBeStream
        ? site -> Noting.ofParameters()
        : null;
  }
}
