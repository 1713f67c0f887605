package dev.resilience.agent.clients;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The token of a method in whose place other code runs, outside the agent's own calls. */
public final class Instead extends ResilienceCall {
  /** Code that needs the method's arguments. It is given them even if its adapter was not. */
  public interface Body {
    @Nullable Object run(@Nullable Object[] arguments) throws Throwable;
  }

  private final Body body;

  public Instead(Callable<@Nullable Object> body) {
    this(arguments -> body.call());
  }

  public Instead(Body body) {
    this.body = body;
    skip = true;
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    return body.run(arguments == null ? InstanceAdapter.NO_ARGUMENTS : arguments);
  }
}
