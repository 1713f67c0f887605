package dev.resilience.agent.clients.jdbc.connection;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.statement.Execution;
import dev.resilience.agent.clients.jdbc.work.JdbcWork;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Follows a physical connection's other methods that may reach the server: savepoints, setters,
 * getters and {@code prepareStatement}.
 */
public final class ConnectionUseAdapter implements Adapter {
  private final Environment environment;
  private final boolean setsSavepoint;

  /** Null for a method whose effect a substitute connection does not need. */
  private final @Nullable Method setter;

  public ConnectionUseAdapter(Site site) throws NoSuchMethodException {
    environment = site.rulebook.environment;
    setsSavepoint = site.name().equals("setSavepoint");
    setter =
        site.name().startsWith("set") && !setsSavepoint ? ReplacingAdapter.methodAt(site) : null;
  }

  @Override
  public boolean wantsArguments() {
    return setter != null;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    CallStack stack = CallStack.current();
    if ((setter == null && !setsSavepoint && stack.deadline() == Environment.NEVER)
        || stack.isInOwnCall()) {
      return null;
    }
    JdbcWork outer = stack.enclosing(JdbcWork.class);
    Session session = outer instanceof Execution ? null : Session.ifPhysical(receiver);
    if (session == null) {
      return null;
    }
    if (setsSavepoint && outer == null) {
      session.startWork(false);
    }
    return new OnExit(
        outer == null ? Unguarded.keepingOpen(environment, stack, session) : null,
        (result, thrown) -> {
          if (thrown != null && (setsSavepoint || session.isClosed())) {
            session.failedWithoutCancel(thrown, false);
          } else if (thrown == null && setter != null && arguments != null) {
            session.replacement.settings.called(setter, arguments);
          }
        });
  }
}
