package dev.resilience.agent.clients.jdbc.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NotesTableTest {
  private final NotesTable table = new NotesTable();
  private final Object statement = new Object();

  /** On a thread whose stripe is not this one's. */
  private static <T> T elsewhere(Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    while ((thread.getId() - Thread.currentThread().getId()) % NotesTable.STRIPES == 0) {
      thread = new Thread(task);
    }
    thread.start();
    return task.get();
  }

  @Test
  void aThreadKeepsTheNotesOfMoreStatementsThanItHasSlots() {
    List<Object> open =
        Stream.generate(Object::new).limit(3 * NotesTable.SLOTS_IN_A_STRIPE).toList();
    List<StatementNotes> notes = open.stream().map(table::add).toList();

    assertThat(open.stream().map(table::ofThisThread)).containsExactlyElementsOf(notes);

    open.forEach(each -> table.remove(each, table.ofThisThread(each)));
    assertThat(open).allMatch(each -> table.all(each).isEmpty());
  }

  @Test
  void anotherThreadFindsTheSameNotesAndSearchesOnlyOnce() throws Exception {
    StatementNotes notes = elsewhere(() -> table.add(statement));
    assertThat(table.ofThisThread(statement)).isNull();

    assertThat(table.ofAnyThread(statement)).isSameAs(notes);

    assertThat(table.ofThisThread(statement)).isSameAs(notes);
  }

  @Test
  void bothSetsAreFoundForAStatementThatWasHandedOutAgain() throws Exception {
    StatementNotes stale = elsewhere(() -> table.add(statement));
    StatementNotes fresh = table.add(statement);

    assertThat(table.all(statement)).containsExactlyInAnyOrder(stale, fresh);
  }

  @Test
  void statementsThatAreNeverClosedAreCollected() {
    List<WeakReference<Object>> leaked =
        Stream.generate(Object::new)
            .limit(3 * NotesTable.SLOTS_IN_A_STRIPE)
            .map(each -> (WeakReference<Object>) table.add(each))
            .toList();

    await()
        .until(
            () -> {
              System.gc();
              return leaked.stream().allMatch(each -> each.get() == null);
            });
  }
}
