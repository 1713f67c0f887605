package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import org.jspecify.annotations.Nullable;

/** Fetches a cursor's next batch, or closes the cursor. Both are timed, and neither is rejected. */
final class CursorStep extends MongoCall {
  private static final class Origin {
    final Deployment deployment;
    final String database;
    final boolean waitsByDesign;

    /** The message of the timeout that ended a fetch, if one did. */
    volatile @Nullable String timeout;

    Origin(Deployment deployment, String database, boolean waitsByDesign) {
      this.deployment = deployment;
      this.database = database;
      this.waitsByDesign = waitsByDesign;
    }
  }

  /** Has the cursors that a guarded operation left open on the server. */
  private static final WeakIdentityMap<Object, Origin> OPEN = new WeakIdentityMap<>();

  private final Origin origin;

  private CursorStep(Site site, Origin origin) {
    super(
        site, origin.deployment.route(site, origin.database), origin.deployment, Admission.EXEMPT);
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
      Origin origin = OPEN.get(cursor);
      if (origin == null || (origin.waitsByDesign && !closes)) {
        return null;
      }
      CursorStep step = new CursorStep(site, origin);
      if (closes) {
        return step.enterAsClose(cursor);
      }
      // The server has moved on past the batch that was lost, so the next would leave a gap.
      String earlier = origin.timeout;
      return earlier != null
          ? Skipped.throwing(step.timeout(earlier, null))
          : step.enterAsFetch(cursor);
    };
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    if (gotConnection) {
      origin.timeout = message;
    }
    return super.timeout(message, cause);
  }
}
