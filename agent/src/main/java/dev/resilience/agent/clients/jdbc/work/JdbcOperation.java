package dev.resilience.agent.clients.jdbc.work;

import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.protocols.sql.SqlStates;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.RetrySettings;
import dev.resilience.rules.Rule;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What statements and getting a connection have in common. */
public abstract class JdbcOperation extends Operation implements JdbcWork {
  protected final RulebookView rulebook;

  public JdbcOperation(Site site) {
    super(site);
    rulebook = site.rulebook;
  }

  /** Whether another attempt may get past this exception, where the rule lists none to retry. */
  protected abstract boolean isRetriedByDefault(Throwable thrown);

  @Override
  public boolean isWorthRetrying(
      RetrySettings retry, Verdict verdict, @Nullable Object result, @Nullable Throwable thrown) {
    return thrown != null
        && (retry.retryExceptions.isEmpty()
            ? isRetriedByDefault(thrown)
            : super.isWorthRetrying(retry, verdict, result, thrown));
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return SqlStates.isFailure(thrown);
  }

  @Override
  public String describe(@Nullable Object result, @Nullable Throwable thrown) {
    return thrown == null ? super.describe(result, null) : SqlStates.describe(thrown);
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return SQLException.class.isAssignableFrom(checked);
  }

  @Override
  public Throwable rejection(String message) {
    return SqlFailures.rejection(message);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return SqlFailures.timeout(message, cause);
  }

  /** If the database says that it is done, it is: a timeout would hide an applied change. */
  @Override
  public WhenStopped whenStopped() {
    return WhenStopped.KEEP_RESULT;
  }

  @Override
  public Throwable injectedException(Class<? extends Throwable> type, String message)
      throws ReflectiveOperationException {
    Throwable withState = SqlFailures.injected(type, message);
    return withState != null ? withState : super.injectedException(type, message);
  }
}
