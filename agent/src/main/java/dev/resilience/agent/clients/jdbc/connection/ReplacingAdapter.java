package dev.resilience.agent.clients.jdbc.connection;

import static java.util.Objects.requireNonNull;

import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.jdbc.connect.Connecting;
import dev.resilience.agent.clients.jdbc.session.Replacement;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.session.Settings;
import dev.resilience.agent.clients.jdbc.statement.Execution;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers the calls of a physical connection that a stop has closed. A pool that is sure to drop it
 * is told that it is closed. Otherwise, when it is used for new work, it gets its {@link
 * Replacement}, to which all further calls go.
 *
 * <p>Nearly every method of a connection has this adapter, and drivers call those often. So it
 * includes the method's next adapter, which spares that an advice of its own.
 */
public final class ReplacingAdapter implements Adapter {
  /** These tell the truth about the closed connection, or fail as the driver has them fail. */
  private static final List<String> LEFT_TO_THE_DRIVER =
      Arrays.asList("isValid", "close", "abort", "commit", "getHoldability", "releaseSavepoint");

  private final Site site;
  private final String name;
  private final @Nullable Adapter next;

  public ReplacingAdapter(Site site, @Nullable Adapter next) {
    this.site = site;
    this.name = site.name();
    this.next = next;
  }

  /** Returns a factory for this adapter with another inside it. */
  public static Factory around(Factory next) {
    return new Factory() {
      @Override
      public Adapter create(Site site) throws ReflectiveOperationException {
        return new ReplacingAdapter(site, next.create(site));
      }

      @Override
      public String siteKey() {
        return "replacing ".concat(next.siteKey());
      }
    };
  }

  /** The method of {@link Connection} that a site implements. */
  static Method methodAt(Site site) throws NoSuchMethodException {
    return Connection.class.getMethod(site.name(), site.methodType().parameterArray());
  }

  @Override
  public boolean wantsArguments() {
    return name.startsWith("set") || (next != null && next.wantsArguments());
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) throws Throwable {
    ResilienceCall inItsPlace = Replacement.wasAnyDue() ? answer(receiver, arguments) : null;
    return inItsPlace != null || next == null ? inItsPlace : next.enter(receiver, arguments);
  }

  /** Returns a token that skips the body, or null if the driver is to answer. */
  private @Nullable ResilienceCall answer(
      @Nullable Object connection, @Nullable Object @Nullable [] arguments)
      throws NoSuchMethodException {
    Session session = Session.ifPhysical(connection);
    if (session == null) {
      return null;
    }
    Connection substitute = session.replacement.substitute();
    if (substitute != null) {
      if (name.equals("close") || name.equals("abort")) {
        session.replacement.giveUp();
      }
      Method method = methodAt(site);
      return new Instead(given -> Settings.call(method, substitute, given));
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
      Session session, Method method, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    if (stack.isInOwnCall()
        || (outer != null && outer.isMaintenance())
        || outer instanceof Execution) {
      return null;
    }
    Settings settings = session.replacement.settings;
    switch (name) {
      case "isClosed":
        // Some data sources check this before each call, and then fail without opening another.
        boolean isAskedByDriver = outer != null && !(outer instanceof Connecting);
        return session.isDroppedOnceClosed() || isAskedByDriver ? null : Skipped.returning(false);
      case "rollback":
        if (method.getParameterCount() > 0) {
          return null;
        }
        session.transaction().decided();
        session.transaction().ended();
        return Skipped.returning(null);
      case "setAutoCommit":
        boolean on = Boolean.TRUE.equals(requireNonNull(arguments)[0]);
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
      settings.called(method, requireNonNull(arguments));
      return Skipped.returning(null);
    }
    if (session.replacement.awaitsNextBorrower()) {
      return null;
    }
    return new Instead(
        given -> {
          Connection fresh = session.replacement.replace();
          Connection target = fresh != null ? fresh : requireNonNull(session.physical());
          return Settings.call(method, target, given);
        });
  }
}
