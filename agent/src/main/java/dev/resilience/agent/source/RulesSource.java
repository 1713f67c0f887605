package dev.resilience.agent.source;

import dev.resilience.agent.runtime.Environment;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.InvalidRulesException;
import java.nio.file.Paths;
import java.util.function.Consumer;

/** One thread at a time uses a source. Its {@code toString} names it, with no secret. */
public interface RulesSource {
  /** Takes a URL, or else a path. */
  static RulesSource at(String location, Environment environment) {
    return RulesUrl.isUrl(location)
        ? new RulesUrl(location, environment)
        : new RulesWatch(Paths.get(location).toAbsolutePath());
  }

  /**
   * Reads the content that has changed, or with none, what is there now. It refuses content whose
   * reading would take more than so many bytes of heap.
   */
  RulesFile take(long heapBytes) throws InvalidRulesException;

  /** What the last good rules were read from. */
  byte[] goodContent();

  /** Whether {@link #hasChanged} has seen new content, and waits for the rest of it. */
  default boolean isBeingWritten() {
    return false;
  }

  /** Whether it is time to {@link #take} the rules again. Says once why it waits longer. */
  boolean hasChanged(long now, Consumer<String> waiting);
}
