package dev.resilience.agent.clients.jdbc.connection;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.jdbc.session.Session;
import dev.resilience.agent.clients.jdbc.work.Unguarded;
import dev.resilience.agent.protocols.sql.SqlFailures;
import dev.resilience.agent.protocols.transactions.GlobalTransaction;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.util.Arrays;
import java.util.Objects;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * Follows the branches of JTA transactions on any {@link XAResource}, and lets nothing reject the
 * statements with which a driver starts, prepares or commits them.
 */
public final class XaAdapter implements InstanceAdapter {
  /** Each XA connection and its resource share one link to their physical connection. */
  private static final WeakIdentityMap<Object, Link> LINKS = new WeakIdentityMap<>();

  private static final class Link {
    volatile @Nullable Session session;
  }

  /** One call on a resource. Its caller knows only XA's exceptions, so its outcome is kept. */
  public static final class Step extends Unguarded {
    private final boolean decidesForOthers;
    private @Nullable Session session;

    Step(@Nullable Session session, boolean decidesForOthers) {
      super(WhenLate.GRACE, session, null);
      this.session = session;
      this.decidesForOthers = decidesForOthers;
    }

    /** Tells of a connection on which the call has begun a transaction in SQL. */
    public void ranOn(Session begun) {
      session = session != null ? session : begun;
    }

    @Override
    public WhenStopped whenStopped() {
      return WhenStopped.KEEP_OUTCOME;
    }

    /** A prepared branch that loses its connection keeps its locks until someone recovers it. */
    @Override
    public StoppedBy stoppedBy() {
      return decidesForOthers ? StoppedBy.NOTHING : super.stoppedBy();
    }
  }

  private final Environment environment;
  private final String name;

  public XaAdapter(Site site) {
    environment = site.rulebook.environment;
    name = site.name();
  }

  /** The adapter for an XA connection's {@code getConnection} and {@code getXAResource}. */
  public static InstanceAdapter linking() {
    return (xaConnection, arguments) ->
        new OnExit(
            null,
            (made, thrown) -> {
              if (made == null) {
                return;
              }
              Link link = LINKS.putIfAbsent(xaConnection, new Link());
              if (made instanceof Connection) {
                link.session = Session.behind((Connection) made);
              } else {
                LINKS.putIfAbsent(made, link);
              }
            });
  }

  @Override
  public @Nullable ResilienceCall on(Object receiver, @Nullable Object[] arguments) {
    if (!(receiver instanceof XAResource) || arguments[0] == null) {
      return null;
    }
    Xid xid = (Xid) arguments[0];
    Object id = Arrays.asList(xid.getFormatId(), bytes(xid.getGlobalTransactionId()));
    Object branch = bytes(xid.getBranchQualifier());
    GlobalTransaction global = GlobalTransaction.withId(id);
    boolean onePhase = name.equals("commit") && Boolean.TRUE.equals(arguments[1]);
    if (global != null && (onePhase || name.equals("prepare") || name.equals("rollback"))) {
      global.reported.failed(); // An attempt cannot end its caller's transaction a second time.
      if (global.isAborted() && !name.equals("rollback")) {
        return new Instead(() -> rollBackAndFail((XAResource) receiver, xid));
      }
    }
    Link link = LINKS.get(receiver);
    Step step =
        new Step(
            link == null ? null : link.session,
            name.equals("prepare") || (name.equals("commit") && !onePhase));
    return new OnExit(
        Calls.get().marked(environment, step),
        (result, thrown) -> {
          if (name.equals("start") && thrown == null) {
            started(GlobalTransaction.start(id, branch), step.session);
          } else if (global != null && endsBranch(result, thrown)) {
            global.branchEnded(branch);
          }
        });
  }

  private static ByteBuffer bytes(byte @Nullable [] part) {
    return ByteBuffer.wrap(part == null ? new byte[0] : part.clone());
  }

  private static void started(GlobalTransaction global, @Nullable Session session) {
    if (session != null) {
      session.transaction().enlist(global);
    }
  }

  private boolean endsBranch(@Nullable Object result, @Nullable Throwable thrown) {
    switch (name) {
      case "prepare":
        return thrown != null || Objects.equals(result, XAResource.XA_RDONLY);
      case "commit":
      case "rollback":
      case "forget":
        return true;
      default:
        return false;
    }
  }

  private static @Nullable Object rollBackAndFail(XAResource resource, Xid xid) throws XAException {
    XAException failure = new XAException(XAException.XA_RBROLLBACK);
    failure.initCause(SqlFailures.aborted());
    try {
      resource.rollback(xid);
    } catch (XAException broken) {
      failure.addSuppressed(broken);
    }
    throw failure;
  }
}
