package dev.resilience.agent.protocols.sql;

import java.lang.ref.WeakReference;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the text of one execution says about it. Where the text leaves doubt, it may write. */
public final class Sql {
  /** Stands for a text that the agent has not seen. */
  public static final Sql UNKNOWN = new Sql("call", Dialect.OTHER, false);

  /** The texts that were read last, by their hash. Threads race to store immutable entries. */
  private static final @Nullable Recent[] RECENT = new Recent[1024];

  public final SqlKind kind;
  public final LockUse locks;
  public final StateChange state;

  /** Whether it may change data, or lock rows so that they can be changed. */
  public final boolean mayWrite;

  /** Whether it may do so beyond giving something back. */
  public final boolean changesData;

  public final boolean changesSchema;
  public final boolean makesTemporaryTable;
  public final boolean dropsTable;

  /** Whether it assigns to a user variable on the way, so that a second run would differ. */
  public final boolean assignsVariables;

  /** Whether it runs a procedure or a block of code, which may leave anything on the connection. */
  public final boolean runsCode;

  /** Whether it begins by undoing the transaction, or the part after a savepoint. */
  public final boolean rollsBack;

  /** Whether all that it does is to commit the transaction, or to prepare its commit. */
  public final boolean commits;

  /** Holds its text weakly, so that the cache keeps no SQL that the application has dropped. */
  private static final class Recent extends WeakReference<String> {
    final Dialect dialect;
    final Sql sql;

    Recent(String text, Dialect dialect) {
      super(text);
      this.dialect = dialect;
      this.sql = new Sql(text, dialect, false);
    }
  }

  private Sql(String text, Dialect dialect, boolean amongOthers) {
    SqlKind own = dialect == Dialect.SQL_SERVER ? TransactSql.of(text) : SqlKind.of(text);
    SqlWords words = new SqlWords(text, 0);
    String verb = words.next();
    String second = words.next();
    kind = amongOthers ? SqlKind.OTHER : own;
    rollsBack =
        own == SqlKind.ROLLBACK
            || verb.equals("ROLLBACK")
            || (verb.equals("XA") && second.equals("ROLLBACK"));
    commits =
        !rollsBack
            && kind.isCleanUp()
            && (kind != SqlKind.WIND_UP
                || verb.equals("COMMIT")
                || verb.equals("END")
                || second.equals("PREPARE"));
    boolean plainChange = own == SqlKind.PLAIN && Writes.VERBS.contains(verb);
    boolean plainQuery = own == SqlKind.PLAIN && !plainChange;
    boolean queryMayWrite = plainQuery && Writes.mayBeIn(text, own, dialect);
    // A query takes a lock or sets something only with a function that may write, or with INTO.
    boolean leavesNothing = plainChange || (plainQuery && !queryMayWrite);
    locks =
        !leavesNothing || (plainChange && LockUse.mayBeCalledIn(text))
            ? LockUse.in(text, dialect)
            : LockUse.NONE;
    StateChange stated =
        leavesNothing ? StateChange.NONE : StateChange.in(text, dialect, amongOthers);
    assignsVariables =
        (dialect == Dialect.MYSQL || dialect == Dialect.H2 || dialect == Dialect.OTHER)
            && text.indexOf('@') >= 0
            && SessionValues.areAssignedIn(text);
    state = assignsVariables && stated == StateChange.NONE ? StateChange.OTHER : stated;
    runsCode = own == SqlKind.OTHER && locks.isNone() && SchemaChanges.CODE.contains(verb);
    makesTemporaryTable =
        stated == StateChange.OTHER && text.toUpperCase(Locale.ROOT).contains("TEMP");
    dropsTable = verb.equals("DROP") && second.equals("TABLE");
    changesSchema = own != SqlKind.PLAIN && SchemaChanges.areIn(text, dialect);
    mayWrite =
        amongOthers
            || plainChange
            || queryMayWrite
            || (!plainQuery && !own.isCleanUp() && Writes.mayBeIn(text, own, dialect));
    changesData =
        mayWrite && (!givesBack() || verb.equals("SET") || Writes.mayBeBesideGivingBack(text));
  }

  public static Sql read(String text, Dialect dialect) {
    int place = text.hashCode() & (RECENT.length - 1);
    Recent recent = RECENT[place];
    if (recent == null || recent.dialect != dialect || !text.equals(recent.get())) {
      recent = new Recent(text, dialect);
      RECENT[place] = recent;
    }
    return recent.sql;
  }

  /** Reads one text of a batch, whose other texts may do anything. */
  public static Sql readInBatch(String text, Dialect dialect) {
    return new Sql(text, dialect, true);
  }

  /** Whether a text changes the schema, a lock or a setting, whatever else its batch holds. */
  public static boolean needsCareInBatch(String text) {
    Sql sql = readInBatch(text, Dialect.OTHER);
    return sql.changesSchema || !sql.locks.isNone() || sql.state != StateChange.NONE;
  }

  /** Whether it is work of a transaction, and not only the end of one or a giving back. */
  public boolean isWork() {
    return !kind.isCleanUp() && (changesData || !givesBack());
  }

  /** Whether it gives back a lock or may reset the connection, so that nothing may reject it. */
  public boolean givesBack() {
    return locks.releases() || state.mayReset;
  }
}
