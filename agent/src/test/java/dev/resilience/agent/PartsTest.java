package dev.resilience.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.agent.runtime.Events;
import dev.resilience.agent.runtime.Part;
import dev.resilience.rules.RulesFile;
import dev.resilience.rules.read.RulesReader;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PartsTest {
  private final List<String> steps = new CopyOnWriteArrayList<>();
  private final Semaphore begun = new Semaphore(0);
  private final Semaphore mayEnd = new Semaphore(0);

  private Part part(String name) {
    return new Part() {
      @Override
      public void configure(RulesFile rules) {
        begun.release();
        mayEnd.acquireUninterruptibly();
        steps.add("configured " + name);
      }

      @Override
      public void close() {
        steps.add("closed " + name);
      }
    };
  }

  @Test
  void anExitDuringAReloadWaitsForThePartAtHandAndNoPartIsConfiguredAfterIt() throws Exception {
    RulesFile rules = RulesReader.parse("rules: []");
    Parts parts = new Parts(List.of(part("a"), part("b")), new Events());
    Thread reload = new Thread(() -> parts.configure(rules));
    Thread exit = new Thread(parts::close);

    reload.start();
    begun.acquire();
    exit.start();
    while (exit.isAlive() && exit.getState() != Thread.State.TIMED_WAITING) {
      Thread.sleep(1);
    }
    mayEnd.release(10);
    reload.join();
    exit.join();
    parts.configure(rules);

    assertThat(steps).containsExactly("configured a", "closed a", "closed b");
  }
}
