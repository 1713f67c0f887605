package dev.resilience.agent.protocols.http.queue;

import dev.resilience.agent.runtime.Part;
import dev.resilience.agent.spi.RulebookView;
import dev.resilience.rules.FallbackSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.RulesFile;
import org.jspecify.annotations.Nullable;

/** Starts delivery with the first rules file that has a queue, and loads none of it before. */
public final class QueuePart implements Part {
  private final RulebookView rulebook;
  private @Nullable DirectoryWatcher watcher;

  public QueuePart(RulebookView rulebook) {
    this.rulebook = rulebook;
  }

  @Override
  public void configure(RulesFile file) {
    for (Rule rule : file.rules) {
      for (FallbackSettings fallback : rule.fallback) {
        if (watcher == null && fallback instanceof FallbackSettings.Queue) {
          watcher = DirectoryWatcher.start(rulebook);
        }
      }
    }
  }

  @Override
  public void close() {
    if (watcher != null) {
      watcher.close();
    }
  }
}
