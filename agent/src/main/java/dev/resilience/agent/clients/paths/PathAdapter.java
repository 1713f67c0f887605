package dev.resilience.agent.clients.paths;

import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.runtime.InboundPath;
import dev.resilience.agent.weave.Adapter;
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
    Object request = arguments == null ? null : arguments[0];
    if (request == null || InboundPath.isEntered()) {
      return null;
    }
    InboundPath.enter(() -> DeclaredPaths.of(request));
    return new OnExit(null, (result, thrown) -> InboundPath.leave());
  }
}
