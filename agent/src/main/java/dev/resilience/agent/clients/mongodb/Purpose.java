package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.weave.Fields;
import java.util.HashMap;
import java.util.Map;

/** What an operation does, as far as that decides how it is guarded. */
enum Purpose {
  READ,
  /** Whatever is not known to be anything else may write, as a command of the application's may. */
  WRITE,
  SCHEMA_CHANGE,
  COMMIT,
  GIVING_BACK,
  /** The application fetches from a cursor with a command of its own, which may wait by design. */
  WAIT;

  /** Has the names of the driver's operation classes, and those of commands. */
  private static final Map<String, Purpose> BY_NAME = new HashMap<>();

  static {
    READ.has("Operation", "Find Aggregate Count CountDocuments EstimatedDocumentCount Distinct");
    READ.has("Operation", "ListCollections ListDatabases ListIndexes ChangeStream");
    SCHEMA_CHANGE.has("Operation", "CreateCollection CreateIndexes CreateView RenameCollection");
    SCHEMA_CHANGE.has("Operation", "DropCollection DropDatabase DropIndex");
    SCHEMA_CHANGE.has("", "create createIndexes collMod drop dropDatabase dropIndexes");
    SCHEMA_CHANGE.has("", "renameCollection shardCollection");
    COMMIT.has("", "CommitTransactionOperation commitTransaction");
    GIVING_BACK.has("", "AbortTransactionOperation FsyncUnlockOperation abortTransaction");
    GIVING_BACK.has("", "fsyncUnlock killCursors killOp killSessions endSessions");
    WAIT.has("", "getMore");
  }

  private void has(String suffix, String names) {
    for (String name : names.split(" ", -1)) {
      BY_NAME.put(name + suffix, this);
    }
  }

  static Purpose of(Object operation) {
    String name = operation.getClass().getSimpleName();
    return BY_NAME.getOrDefault(
        name.equals("CommandReadOperation") ? commandOf(operation) : name, WRITE);
  }

  /** Some versions keep the command only in a lambda. */
  private static String commandOf(Object operation) {
    Object name = Fields.read(operation, "commandName");
    if (name == null) {
      Object command = Fields.read(operation, "command");
      name =
          Fields.get(
              command != null ? command : Fields.follow(operation, "commandCreator", "arg$1"),
              "getFirstKey");
    }
    return String.valueOf(name);
  }
}
