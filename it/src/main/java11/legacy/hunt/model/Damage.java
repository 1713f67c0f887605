package legacy.hunt.model;

/** Something that the application finds wrong with itself once the faults have ended. */
public enum Damage {
  THREAD_STUCK(false),
  PROBE_FAILS(false),
  INTERRUPT_LEFT(false),
  FILE_CLOSED(false),
  SHARED_FUTURE_CANCELLED(false),
  PERIODIC_TASK_ENDED(false),
  ARGUMENTS_LOST(false),
  WRONG_REPLY(false),
  FOREIGN_EXCEPTION(false),
  STEP_UNFINISHED(true),
  MUTEX_HELD(true),
  CONNECTION_LENT(true),
  LEASE_OPEN(true),
  MESSAGE_UNHANDLED(true);

  /** Whether it may only mean that something is still under way, and so is worth waiting out. */
  public final boolean mayPass;

  Damage(boolean mayPass) {
    this.mayPass = mayPass;
  }
}
