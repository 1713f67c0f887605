package dev.resilience.agent.clients.jdbc.statement;

import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.protocols.sql.Dialect;
import dev.resilience.agent.protocols.sql.Sql;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a statement object before it is executed. Each layer of wrappers has its own.
 */
final class StatementNotes extends WeakReference<Object> {
  /**
   * Null for a statement that is not prepared, or was prepared before the agent was there. It
   * reaches another thread as the statement does.
   */
  private @Nullable String text;

  /** What the text says, which is read at the first execution. */
  private @Nullable Sql sql;

  /** One of the texts that were added to a plain statement's batch. */
  private @Nullable String batchedText;

  private boolean batchChangesSchema;

  /** The physical connection of its last execution. */
  @Nullable Session session;

  /** Whether it has ever had a parameter that one run may use up. */
  volatile boolean hasStream;

  /** Whether the application has cancelled the present execution. */
  volatile boolean cancelled;

  /** Whether it is being executed, so that another thread may yet cancel it by closing it. */
  volatile boolean running;

  /** Whether it is being closed while idle. That only spares the closing thread some work. */
  boolean closing;

  StatementNotes(Object statement) {
    super(statement);
  }

  void madeFrom(@Nullable String prepared) {
    text = prepared;
    sql = null;
  }

  @Nullable String text() {
    return text;
  }

  /**
   * Keeps the text of a batch that needs most care, which is the first unless another says more.
   */
  void batched(String added) {
    if (batchedText == null || (!batchChangesSchema && Sql.needsCareInBatch(added))) {
      batchedText = added;
      batchChangesSchema = Sql.readInBatch(added, Dialect.OTHER).changesSchema;
    }
  }

  @Nullable String takeBatchedText() {
    String taken = batchedText;
    batchedText = null;
    return taken;
  }

  Sql sql(Dialect dialect) {
    Sql known = sql;
    if (known == null) {
      String prepared = text;
      known = prepared == null ? Sql.UNKNOWN : Sql.read(prepared, dialect);
      sql = known;
    }
    return known;
  }
}
