package dev.resilience.agent.clients.mongodb;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.SocketObserver;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One operation, from choosing a server to its first batch, with the driver's own retry. */
final class Execution extends MongoCall implements RemoteCall, SocketObserver {
  private static final String UNKNOWN_COMMIT_RESULT = "UnknownTransactionCommitResult";

  private static final List<String> NAMESPACE_FIELDS =
      Arrays.asList("namespace", "databaseName", "originalNamespace");

  /** The database that each of the application's sessions has used last. */
  private static final WeakIdentityMap<Object, String> LAST_DATABASES = new WeakIdentityMap<>();

  private final Object operation;
  private final String database;
  private final Purpose purpose;
  private final Upload upload;

  private Execution(
      Site site,
      Deployment deployment,
      String database,
      Object operation,
      Purpose purpose,
      Admission admission) {
    super(site, deployment.route(site, database), deployment, admission);
    this.operation = operation;
    this.database = database;
    this.purpose = purpose;
    upload = new Upload(environment);
  }

  /** The overloads with no session call those that have one, as their last parameter. */
  static Adapter adapter(Site site) throws ReflectiveOperationException {
    if (!site.method.signature().endsWith("ClientSession;)")) {
      return Adapter.NONE;
    }
    PrivateField<Object> client = new PrivateField<>(site.type(), "this$0");
    PrivateField<Object> cluster = new PrivateField<>(client.type(), "cluster");
    return (InstanceAdapter)
        (executor, arguments) -> {
          Object operation = Objects.requireNonNull(arguments[0]);
          Purpose purpose = Purpose.of(operation);
          boolean continuesFile = GridFsStep.continuesChange();
          if (purpose == Purpose.WAIT || (continuesFile && purpose == Purpose.SCHEMA_CHANGE)) {
            return null;
          }
          Deployment deployment = Deployment.of(cluster.require(client.require(executor)));
          Object session = arguments[arguments.length - 1];
          String database = databaseOf(operation, session, purpose);
          Admission admission = continuesFile ? Admission.UNDER_WAY : admission(purpose, session);
          Execution call = new Execution(site, deployment, database, operation, purpose, admission);
          return purpose == Purpose.COMMIT
              ? call.enterAsContinuation(executor)
              : call.enter(executor, arguments);
        };
  }

  private static Admission admission(Purpose purpose, @Nullable Object session) {
    if (purpose == Purpose.COMMIT || purpose == Purpose.GIVING_BACK) {
      return Admission.EXEMPT;
    }
    if (isInTransaction(session)
        && !Boolean.FALSE.equals(Fields.read(session, "messageSentInCurrentTransaction"))) {
      return Admission.UNDER_WAY;
    }
    return purpose == Purpose.SCHEMA_CHANGE ? Admission.STREAM : Admission.ORDINARY;
  }

  private static boolean isInTransaction(@Nullable Object session) {
    return session != null && Fields.is(session, "hasActiveTransaction");
  }

  /** A commit names no database, so it belongs to the rule of its transaction's last operation. */
  private static String databaseOf(Object operation, @Nullable Object session, Purpose purpose) {
    if (session == null) {
      return databaseOf(operation);
    }
    String last = LAST_DATABASES.get(session);
    if (last != null && (purpose == Purpose.COMMIT || purpose == Purpose.GIVING_BACK)) {
      return last;
    }
    String database = databaseOf(operation);
    if (!database.equals(last)) {
      LAST_DATABASES.remove(session);
      LAST_DATABASES.putIfAbsent(session, database);
    }
    return database;
  }

  private static String databaseOf(Object operation) {
    for (Object each = operation; each != null; each = Fields.read(each, "wrapped")) {
      for (String field : NAMESPACE_FIELDS) {
        Object namespace = Fields.read(each, field);
        if (namespace != null) {
          return String.valueOf(
              namespace instanceof String ? namespace : Fields.call(namespace, "getDatabaseName"));
        }
      }
    }
    return "admin";
  }

  @Override
  public Repeatable repeatable(CallView call) {
    Object[] arguments = call.arguments();
    if (isInTransaction(arguments[arguments.length - 1])) {
      return Repeatable.NEVER;
    }
    return Repeatable.safeIf(purpose == Purpose.READ || !gotConnection);
  }

  @Override
  public StoppedBy stoppedBy() {
    return purpose == Purpose.SCHEMA_CHANGE ? StoppedBy.NOTHING : super.stoppedBy();
  }

  /** A bulk write is one operation, however many batches it sends. */
  @Override
  public boolean followsWrites() {
    return purpose == Purpose.WRITE;
  }

  @Override
  public void wrote(int bytes, BlockedSocket socket) {
    upload.moved(bytes, () -> SendQueues.key(socket.localPort(), socket.address()));
  }

  /** The wait for a batch's reply says nothing about how fast the next batch will move. */
  @Override
  void readReply() {
    upload.pause();
  }

  @Override
  public long movedAt() {
    return upload.movedAt();
  }

  @Override
  public int ownResends() {
    return Math.min(1, Math.max(0, tries - 1));
  }

  /** The driver would try each attempt twice. It has made the operation for this one call. */
  @Override
  protected void beforeRetry() {
    tries = 0;
    gotConnection = false;
    for (Object each = operation; each != null; each = Fields.read(each, "wrapped")) {
      for (String name : Arrays.asList("retryReads", "retryWrites")) {
        PrivateField<Object> retries = Fields.find(each, name);
        if (retries != null) {
          retries.set(each, false);
        }
      }
    }
  }

  /**
   * The label has {@code withTransaction} ask again whether a commit succeeded, which is safe. It
   * is left out once an outer call has run out of time, or that loop would outlast it by minutes.
   */
  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    Throwable timeout = super.timeout(message, cause);
    if (purpose == Purpose.COMMIT && !CallStack.current().isLate()) {
      try {
        timeout
            .getClass()
            .getMethod("addLabel", String.class)
            .invoke(timeout, UNKNOWN_COMMIT_RESULT);
      } catch (ReflectiveOperationException unknownVersion) {
        timeout.addSuppressed(unknownVersion);
      }
    }
    return timeout;
  }

  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    Object result = call.result();
    if (result != null && result.getClass().getName().endsWith("Cursor")) {
      Object cursorType = Fields.read(operation, "cursorType");
      boolean waitsByDesign =
          operation.getClass().getName().endsWith("ChangeStreamOperation")
              || (cursorType != null && Fields.is(cursorType, "isTailable"));
      CursorStep.follow(result, deployment, database, waitsByDesign);
    }
    return null;
  }
}
