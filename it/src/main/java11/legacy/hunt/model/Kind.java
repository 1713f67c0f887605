package legacy.hunt.model;

/** What a step does. A step with a body runs that body inside whatever its kind sets up. */
public enum Kind {
  /** A thread, which runs each step of its body as one job and survives the job's failure. */
  WORKER(Area.FLOW),
  /** Runs its body on another thread, and waits for it. */
  FORK(Area.FLOW),
  /** Swallows an exception of its body, as an old catch block does. */
  CATCH(Area.FLOW),
  /** Runs even if a step before it has failed. */
  FINALLY(Area.FLOW),
  /** Holds a lock of the JVM that all workers share. */
  MUTEX(Area.FLOW),
  /** The application's own code, which is where its faults strike. */
  WORK(Area.FLOW),
  /** The same, but it catches an interrupt, sets the flag again and goes on. */
  STUBBORN_WORK(Area.FLOW),
  /** Writes to a file channel that all workers share. */
  FILE_WRITE(Area.FLOW),
  /** Waits a moment for another worker to reach its own such step. */
  MEET(Area.FLOW),

  /** Calls the method of the service whose index is the step's number. The method runs the body. */
  CALL(Area.SERVICE),
  /** Calls that service's close method. */
  CLOSE(Area.SERVICE),
  /** Loads a class whose static initializer runs the body. */
  INITIALIZE(Area.SERVICE),

  TRANSACTION(Area.SQL),
  /** Holds a session lock of the database, and runs its body on the same connection. */
  SESSION_LOCK(Area.SQL),
  SELECT(Area.SQL),
  INSERT(Area.SQL, Write.ONCE),
  UPSERT(Area.SQL, Write.REPEATABLE),
  /** Locks the row with the step's number, which other workers may want too. */
  LOCK_ROW(Area.SQL),

  GET(Area.HTTP),
  POST(Area.HTTP, Write.ONCE),
  /** A POST with an Idempotency-Key, which the server applies once however often it arrives. */
  KEYED_POST(Area.HTTP, Write.REPEATABLE),
  PUT(Area.HTTP, Write.IN_ORDER),

  /** Runs its body for each message, and has the broker deliver again until that succeeds. */
  LISTENER(Area.JMS),
  SEND(Area.JMS, Write.ONCE),

  STORE(Area.STORE, Write.ONCE),
  /** Reads the run's last acknowledged write, from a store that can be read. */
  READ_BACK(Area.STORE),

  // No program has steps of the remaining kinds. They are recorded as parts of other steps.
  /** One run of a service's method, as seen from inside it. */
  ATTEMPT(Area.SERVICE),
  COMMIT(Area.SQL),
  ROLLBACK(Area.SQL),
  /** The time for which a session lock is known to be held. */
  LOCKED(Area.SQL),
  UNLOCK(Area.SQL),
  /** One delivery of a message to the listener. */
  DELIVERY(Area.JMS);

  /** What a step stores, and so what the judge demands of it. */
  public enum Write {
    NONE,
    /** A second or a late arrival is harmless. */
    REPEATABLE,
    /** A second arrival is harmless, but not after the caller's next write. */
    IN_ORDER,
    ONCE
  }

  public final Area area;
  public final Write write;

  Kind(Area area) {
    this(area, Write.NONE);
  }

  Kind(Area area, Write write) {
    this.area = area;
    this.write = write;
  }

  public boolean writes() {
    return write != Write.NONE;
  }

  public boolean isSafeToRepeat() {
    return write == Write.NONE || write == Write.REPEATABLE;
  }
}
