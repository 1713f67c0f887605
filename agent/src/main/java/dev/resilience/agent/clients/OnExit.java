package dev.resilience.agent.clients;

import dev.resilience.agent.runtime.Environment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A token that takes note of a method's outcome, around another token or none. */
public final class OnExit extends ResilienceCall {
  /** Is told what the body did, once the inner token has ended. Must not throw. */
  public interface Note {
    void take(@Nullable Object result, @Nullable Throwable thrown);
  }

  private final @Nullable ResilienceCall inner;
  private final Note note;

  /** The inner token neither replaces arguments nor runs the body again. */
  public OnExit(@Nullable ResilienceCall inner, Note note) {
    this.inner = inner;
    this.note = note;
    this.skip = inner != null && inner.skip;
    this.wantsResult = inner != null && inner.wantsResult;
  }

  /**
   * Makes a token for an action that may throw, which is then logged as the agent's own fault. The
   * action is given the method's result, or null if the method threw.
   */
  public static OnExit withResult(Environment environment, Consumer<@Nullable Object> action) {
    return new OnExit(
        null,
        (result, thrown) -> {
          try {
            action.accept(result);
          } catch (RuntimeException | LinkageError fault) {
            environment.events.fault("a message consumer", fault);
          }
        });
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    if (inner != null) {
      inner.left = true;
    }
    try {
      return inner == null ? KEEP : inner.exit(result, thrown, arguments);
    } finally {
      if (!skip) {
        note.take(result, thrown);
      }
    }
  }
}
