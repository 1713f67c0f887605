package dev.resilience.agent.clients.smtp;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Instead;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.UnusedConnections;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Injected;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.Verdict;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.Rule;
import java.io.InterruptedIOException;
import java.lang.invoke.MethodHandle;
import java.net.SocketException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Sends one message. It is never repeated: the server may have accepted it, an attachment may be
 * readable only once, and the transport's listeners have been told that it was not delivered.
 */
final class Sending extends SmtpCall implements RemoteCall {
  /** A healthy server may close a connection that has been unused for longer than this. */
  private static final long IDLE_NANOS = 1_000_000_000;

  /** A longer time between two writes is a pause of the application's. */
  private static final long PAUSE_NANOS = 100_000_000;

  private static final long NOT_WAITING = Long.MAX_VALUE;

  /** Finds an enhanced status code of the class "temporary fault of the mail system". */
  private static final Pattern SYSTEM_FAULT = Pattern.compile("4\\d\\d[ -]4\\.3\\.\\d");

  private final Upload upload;
  private final boolean wasIdle;

  /** How many of the library's methods that wait for the server the thread is inside. */
  private int waits;

  private long waitEndedAt;

  /** When the thread began to wait for the server. The watchdog reads it. */
  private volatile long waitingSince = NOT_WAITING;

  private Sending(Transports transports, Object transport) {
    super(transports, transport, transports.route(transport), Admission.ORDINARY);
    upload = new Upload(environment);
    long now = environment.now();
    wasIdle = state.usedAt < now - IDLE_NANOS;
    state.usedAt = now;
    waitEndedAt = now;
  }

  static InstanceAdapter adapter(Site site) throws ReflectiveOperationException {
    Transports transports = new Transports(site);
    Class<?> type = site.type();
    MethodHandle connect = Access.lookup().unreflect(type.getMethod("connect"));
    MethodHandle send = Access.lookup().findSpecial(type, site.name(), site.methodType(), type);
    return (transport, arguments) -> {
      UnusedConnections.used(transport);
      Transports.State state = Transports.stateOf(transport);
      if (state.wasStoppedInSend && !state.hasGivenSocket) {
        return new Instead(
            message -> {
              reconnect(transports, connect, transport);
              return send.invoke(transport, message[0], message[1]);
            });
      }
      return transports.hasSocket(transport)
          ? new Sending(transports, transport).enter(transport, arguments)
          : null;
    };
  }

  /**
   * Replaces the connection that a stop has closed, since an application that connected once would
   * never send again. The transport remembers its server and its credentials.
   */
  private static void reconnect(Transports transports, MethodHandle connect, Object transport)
      throws Throwable {
    Transports.State state = Transports.stateOf(transport);
    transports.disconnect(transport);
    try {
      connect.invoke(transport);
    } catch (Exception stillDown) {
      state.wasStoppedInSend = true;
      throw stillDown;
    }
  }

  /**
   * Marks a wait for the server. The rest of a send is the application's time, in which it may be
   * rendering or fetching an attachment.
   */
  static InstanceAdapter waiting(Site site) {
    return (receiver, arguments) -> {
      Sending call = CallStack.current().enclosing(Sending.class);
      if (call == null) {
        return null;
      }
      call.beginWait();
      return new OnExit(null, (result, thrown) -> call.endWait());
    };
  }

  private void beginWait() {
    if (waits++ == 0 && !isOutOfTime()) {
      waitingSince = environment.now();
      if (waitingSince - waitEndedAt > PAUSE_NANOS) {
        upload.pause();
      }
    }
  }

  private void endWait() {
    if (--waits == 0 && !isOutOfTime()) {
      waitingSince = NOT_WAITING;
      waitEndedAt = environment.now();
    }
  }

  @Override
  public void wasStoppedOn(@Nullable Object peer) {
    super.wasStoppedOn(peer);
    state.wasStoppedInSend = true;
    Smtp.hasStoppedSend = true;
  }

  /** A pool of transports whose connections have expired says nothing about the server. */
  @Override
  public Verdict judge(Rule rule, @Nullable Object result, @Nullable Throwable thrown) {
    Verdict verdict = super.judge(rule, result, thrown);
    return verdict == Verdict.FAILURE && wasIdle && thrown != null && showsClosedConnection(thrown)
        ? Verdict.IGNORED
        : verdict;
  }

  /**
   * A temporary refusal of one recipient concerns that mailbox, unless the server blames itself. An
   * I/O error that is not the network's comes from an attachment.
   */
  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      if (cause instanceof InterruptedIOException
          || cause instanceof SSLException
          || (blamesServer(cause) && !reachedSomeone(thrown))
          || (Causes.isA(cause, "SMTPSendFailedException") && replyOf(cause) / 100 == 4)) {
        return true;
      }
    }
    return Injected.marks(thrown) || showsClosedConnection(thrown);
  }

  private static boolean blamesServer(Throwable thrown) {
    return Causes.isA(thrown, "SMTPAddressFailedException")
        && SYSTEM_FAULT.matcher(String.valueOf(thrown.getMessage())).lookingAt();
  }

  private static boolean reachedSomeone(Throwable thrown) {
    Object[] reached = (Object[]) Fields.get(thrown, "getValidSentAddresses");
    return reached != null && reached.length > 0;
  }

  private static boolean showsClosedConnection(Throwable thrown) {
    for (Throwable cause : Causes.of(thrown)) {
      int reply = replyOf(cause);
      if (cause instanceof SocketException || reply == NO_REPLY || reply == SHUTTING_DOWN) {
        return !Causes.include(thrown, TimedOut.class);
      }
    }
    return false;
  }

  /** Returns 0 for an exception that holds no reply. */
  private static int replyOf(Throwable thrown) {
    Object code = Fields.read(thrown, "rc");
    return code instanceof Integer ? (Integer) code : 0;
  }

  @Override
  public boolean followsWrites() {
    return true;
  }

  @Override
  public void wrote(int bytes, BlockedSocket socket) {
    upload.moved(bytes, () -> SendQueues.key(socket.localPort(), socket.address()));
  }

  @Override
  public long movedAt() {
    return Math.max(upload.movedAt(), Math.min(waitingSince, environment.now()));
  }
}
