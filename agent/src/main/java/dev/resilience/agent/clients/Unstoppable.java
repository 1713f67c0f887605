package dev.resilience.agent.clients;

import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Site;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Work that a stop would harm, so that the timeout of a call around it waits for its end. A call
 * inside it may still be stopped, in its own way.
 */
public class Unstoppable extends EnclosingWork {
  protected Unstoppable() {}

  /** Returns null if no call around the work has a timeout. */
  public static @Nullable ResilienceCall begin(Site site) {
    return CallStack.current().deadline() == Environment.NEVER
        ? null
        : new Unstoppable().enter(site);
  }

  @Override
  public final StoppedBy stoppedBy() {
    return StoppedBy.NOTHING;
  }

  @Override
  public final Throwable timeout(String message, @Nullable Throwable cause) {
    return new UncheckedIOException(message, IoFailures.timeout(message, cause));
  }
}
