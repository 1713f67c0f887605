package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import org.jspecify.annotations.Nullable;

/** Fetches a cursor's next batch, or closes the cursor. Both are timed, and neither is rejected. */
final class CursorStep extends MongoCall {
  private static final class Origin {
    final Deployment deployment;

    /** It is null if no rule guarded the operation that opened the cursor. */
    final @Nullable String database;

    final boolean waitsByDesign;

    /** The message of the timeout that ended a fetch, if one did. */
    volatile @Nullable String timeout;

    /**
     * Whether the cursor has just reported that timeout, so that a change stream closes it next.
     */
    volatile boolean hasJustReportedTimeout;

    /** Whether a change stream has closed the cursor, to open another in its place. */
    volatile boolean wasClosedToResume;

    Origin(Deployment deployment, @Nullable String database, boolean waitsByDesign) {
      this.deployment = deployment;
      this.database = database;
      this.waitsByDesign = waitsByDesign;
    }
  }

  /** Has the cursors that a guarded operation left open, or that a timed method has used. */
  private static final WeakIdentityMap<Object, Origin> OPEN = new WeakIdentityMap<>();

  private final Origin origin;

  private CursorStep(Site site, Route route, Origin origin) {
    super(site, route, origin.deployment, Admission.EXEMPT);
    this.origin = origin;
  }

  static void follow(Object result, Deployment deployment, String database, boolean waitsByDesign) {
    Object cursor = result;
    for (Object inner = result; inner != null; inner = Fields.read(inner, "wrapped")) {
      cursor = inner;
    }
    if (Fields.get(cursor, "getServerCursor") != null) {
      OPEN.putIfAbsent(cursor, new Origin(deployment, database, waitsByDesign));
    }
  }

  static InstanceAdapter adapter(Site site) {
    boolean closes = site.name().equals("close");
    return (cursor, arguments) -> {
      Origin origin = originOf(cursor);
      if (origin == null) {
        return null;
      }
      Route route =
          origin.database == null || (origin.waitsByDesign && !closes)
              ? Route.NONE
              : origin.deployment.route(site, origin.database);
      CursorStep step = new CursorStep(site, route, origin);
      if (closes) {
        origin.wasClosedToResume = origin.hasJustReportedTimeout;
        origin.hasJustReportedTimeout = false;
        return step.enterAsClose(cursor);
      }
      // The server has moved on past the batch that was lost, so the next would leave a gap.
      String earlier = origin.timeout;
      return earlier != null
          ? Skipped.throwing(step.earlierTimeout(earlier))
          : step.enterAsFetch(cursor);
    };
  }

  /**
   * A change stream that fails to resume keeps the cursor that it has closed, which would end it
   * for good. So that cursor reports its timeout again, and the stream tries once more.
   */
  static ReceiverAdapter reading(Site site) {
    return cursor -> {
      Origin origin = OPEN.isEmpty() ? null : OPEN.get(cursor);
      String earlier = origin == null || !origin.wasClosedToResume ? null : origin.timeout;
      return origin == null || earlier == null
          ? null
          : Skipped.throwing(new CursorStep(site, Route.NONE, origin).earlierTimeout(earlier));
    };
  }

  /** A method's timeout stops any cursor, so one that is unknown is followed from then on. */
  private static @Nullable Origin originOf(Object cursor) {
    Origin known = OPEN.get(cursor);
    if (known != null || CallStack.current().deadline() == Environment.NEVER) {
      return known;
    }
    Object onServer = Fields.get(cursor, "getServerCursor");
    return onServer == null
        ? null
        : OPEN.putIfAbsent(cursor, new Origin(Deployment.ofServerCursor(onServer), null, false));
  }

  /** A change stream takes this for a network error, and resumes where it was. */
  private Throwable earlierTimeout(String message) {
    origin.hasJustReportedTimeout = true;
    return super.timeout(message, null);
  }

  /**
   * A change stream must not resume inside the method that is being stopped, where it would fail
   * for good. So a cursor that may belong to one reports an interrupt, which ends just that wait.
   */
  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    if (gotConnection) {
      origin.timeout = message;
    }
    Throwable timeout = super.timeout(message, cause);
    if (origin.database != null && !origin.waitsByDesign) {
      return timeout;
    }
    try {
      return (Throwable)
          driverClass(woven, "MongoInterruptedException")
              .getConstructor(String.class, Exception.class)
              .newInstance(message, timeout);
    } catch (ReflectiveOperationException unknownVersion) {
      return timeout;
    }
  }
}
