package dev.resilience.agent.clients.jdbc.connection;

import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.connect.Connecting;
import dev.resilience.agent.clients.jdbc.session.Replacement;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.session.Settings;
import dev.resilience.agent.clients.jdbc.statement.Execution;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Answers the calls of a physical connection that a stop has closed. A pool that is sure to drop it
 * is told that it is closed. Otherwise, when it is used for new work, it gets its {@link
 * Replacement}, to which all further calls go.
 */
public final class ReplacingAdapter implements Adapter {
  /** These tell the truth about the closed connection, or fail as the driver has them fail. */
  private static final List<String> LEFT_TO_THE_DRIVER =
      Arrays.asList("isValid", "close", "abort", "commit", "getHoldability", "releaseSavepoint");

  private final Site site;
  private final String name;

  public ReplacingAdapter(Site site) {
    this.site = site;
    this.name = site.name();
  }

  /** The method of {@link Connection} that a site implements. */
  static Method methodAt(Site site) throws NoSuchMethodException {
    return Connection.class.getMethod(site.name(), site.methodType().parameterArray());
  }

  @Override
  public boolean wantsArguments() {
    return Replacement.wasAnyDue();
  }

  @Override
  public boolean changesItsWants() {
    return true;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments)
      throws NoSuchMethodException {
    if (arguments == null || !Replacement.wasAnyDue() || !(receiver instanceof Connection)) {
      return null;
    }
    Session session = Session.ifPhysical((Connection) receiver);
    if (session == null) {
      return null;
    }
    Connection substitute = session.replacement.substitute();
    if (substitute != null) {
      if (name.equals("close") || name.equals("abort")) {
        session.replacement.giveUp();
      }
      Method method = methodAt(site);
      return new Instead(() -> Settings.call(method, substitute, arguments));
    }
    return session.replacement.isDue() && !LEFT_TO_THE_DRIVER.contains(name)
        ? whileClosed(session, methodAt(site), arguments)
        : null;
  }

  /**
   * What a pool calls as it takes a connection back is answered without the server, which may still
   * be silent. An exception there would cost a simple pool the connection.
   */
  private @Nullable ResilienceCall whileClosed(
      Session session, Method method, @Nullable Object[] arguments) {
    CallStack stack = CallStack.current();
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    if (stack.isInOwnCall() || outer == Unguarded.MAINTENANCE || outer instanceof Execution) {
      return null;
    }
    Settings settings = session.replacement.settings;
    switch (name) {
      case "isClosed":
        // Some data sources check this before each call, and then fail without opening another.
        boolean isAskedByDriver = outer != null && !(outer instanceof Connecting);
        return session.isDroppedOnceClosed() || isAskedByDriver ? null : Skipped.returning(false);
      case "rollback":
        if (arguments.length > 0) {
          return null;
        }
        session.transaction().decided();
        session.transaction().ended();
        return Skipped.returning(null);
      case "setAutoCommit":
        boolean on = Boolean.TRUE.equals(arguments[0]);
        if (on && session.transaction().isAborted()) {
          return null; // That is a commit, which has to fail.
        }
        settings.setAutoCommit(on);
        return Skipped.returning(null);
      case "getAutoCommit":
        return Skipped.returning(settings.autoCommit());
      case "getWarnings":
      case "clearWarnings":
        return Skipped.returning(null);
      default:
        break;
    }
    if (name.startsWith("set") && !name.equals("setSavepoint")) {
      settings.called(method, arguments);
      return Skipped.returning(null);
    }
    if (session.replacement.awaitsNextBorrower()) {
      return null;
    }
    return new Instead(
        () -> {
          Connection fresh = session.replacement.replace();
          return Settings.call(
              method,
              fresh != null ? fresh : Objects.requireNonNull(session.physical()),
              arguments);
        });
  }
}
