package dev.resilience.agent.clients.paths;

import dev.resilience.agent.runtime.InboundPath;
import dev.resilience.agent.weave.Adapter;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Notes the request at the outermost filter chain or servlet, and reads it only for a sample. */
final class PathAdapter implements Adapter {
  @Override
  public boolean wantsArguments() {
    return !InboundPath.isEntered();
  }

  @Override
  public boolean changesItsWants() {
    return true;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object receiver, @Nullable Object @Nullable [] arguments) {
    if (arguments == null || arguments[0] == null || InboundPath.isEntered()) {
      return null;
    }
    Serving serving = new Serving(arguments[0]);
    InboundPath.enter(serving);
    return serving;
  }

  /** The request is a servlet's, or an exchange of the JDK's own server. */
  private static final class Serving extends ResilienceCall implements Supplier<String> {
    private final Object request;

    Serving(Object request) {
      this.request = request;
    }

    @Override
    public String get() {
      return DeclaredPaths.of(request);
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      InboundPath.leave();
      return KEEP;
    }
  }
}
