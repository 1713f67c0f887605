package dev.resilience.agent.clients.redis.jedis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.redis.CacheMisses;
import dev.resilience.agent.protocols.redis.CleanUp;
import dev.resilience.agent.protocols.redis.CommandName;
import dev.resilience.agent.protocols.redis.Fills;
import dev.resilience.agent.protocols.redis.RedisServer;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.FallbackAnswers;
import dev.resilience.agent.spi.GuardView;
import dev.resilience.agent.spi.Rejected;
import dev.resilience.agent.spi.RemoteCall;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.Route;
import dev.resilience.agent.spi.TimedOut;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.FallbackSettings;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * The token of a method that sends what is in a connection's buffer and reads replies. A connection
 * reuses its own, so that a healthy command allocates nothing here.
 */
final class Reading extends ResilienceCall {
  /** What the method returns. */
  enum Shape {
    /** One reply, as it was on the wire. */
    RAW,
    /** One reply, as a string. */
    TEXT,
    /** A list of the replies of a pipeline. */
    MANY
  }

  private final Session session;
  private final Exchange exchange;

  private boolean hasBegun;
  private Shape shape = Shape.RAW;
  private int replies;
  private @Nullable ResilienceCall guard;

  /** Whether a command is read that stands alone. No other may be rejected or repeated. */
  private boolean isOfCommand;

  /** Whether the command is in the buffer still. */
  private boolean isUnsent;

  /** When the last bytes of a pipeline's replies came. The watchdog reads it. */
  private volatile long movedAt = Long.MIN_VALUE;

  Reading(Session session, WovenMethod woven) {
    this.session = session;
    exchange = new Exchange(woven);
  }

  /** Whether a reading method has been entered, which may call another. */
  boolean isUnderWay() {
    return hasBegun && !left;
  }

  boolean isCleanUp() {
    return hasBegun && isOfCommand && exchange.admission == Admission.UNDER_WAY;
  }

  /** Is followed by one of the methods that return a token. */
  void begin(Shape returned, int count) {
    hasBegun = true;
    shape = returned;
    replies = count;
    isOfCommand = false;
    guard = null;
    isUnsent = true;
    skip = false;
    left = false;
  }

  /** The given token, if any, ends with the reading. */
  ResilienceCall unguarded(@Nullable ResilienceCall inner) {
    guard = inner;
    exchange.admission = Admission.STREAM;
    return this;
  }

  ResilienceCall ofCommand(Route route) {
    isOfCommand = true;
    boolean cleansUp =
        route.guard != null
            ? CleanUp.includes(session.batch.first, route.guard.rule())
            : CallStack.current().deadline() != Environment.NEVER
                && CleanUp.includes(session.batch.first, null);
    return pass(route, cleansUp ? Admission.UNDER_WAY : Admission.ORDINARY);
  }

  /** A pipeline or a transaction is never rejected, and is late only once replies stop coming. */
  ResilienceCall ofBatch(Route route) {
    InputStream input = session.jedis.input.get(session.connection());
    InputStream source = input == null ? null : session.jedis.source.get(input);
    if (route.guard != null && input != null && !(source instanceof MovingInput)) {
      session.jedis.source.set(input, new MovingInput(Objects.requireNonNull(source)));
    }
    return pass(route, Admission.UNDER_WAY);
  }

  ResilienceCall ofSetup(Route route) {
    return pass(route, Admission.EXEMPT);
  }

  /** Accepts setup commands in the server's place, which gets them before the next command. */
  ResilienceCall acceptSetup() {
    Object acceptance = acceptance();
    if (session.connector.isPostponed()) {
      session.connector.withdraw();
    } else {
      session.connector.postpone();
    }
    end(true);
    return Skipped.returning(acceptance);
  }

  /** Gives this reply to a command that is never sent. */
  ResilienceCall answer(Object reply) {
    session.connector.withdraw();
    end(true);
    return Skipped.returning(shaped(reply));
  }

  private ResilienceCall pass(Route route, Admission admission) {
    exchange.admission = admission;
    ResilienceCall token = exchange.pass(route);
    guard = token;
    skip = token != null && token.skip;
    return this;
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    isUnsent &= skip;
    Object answer = KEEP;
    Throwable failure = thrown;
    try {
      if (guard != null) {
        guard.left = true;
        answer = guard.exit(result, thrown, arguments);
        failure = answer == KEEP ? thrown : null;
      }
    } catch (Throwable replacement) {
      answer = null;
      failure = replacement;
    }
    if (answer == AGAIN) {
      skip = false;
      left = false;
      return AGAIN;
    }
    if (answer != KEEP || failure != null) {
      return endInTrouble(thrown, answer, failure);
    }
    exchange.noteReply(result);
    boolean isSetup = exchange.admission == Admission.EXEMPT;
    end(true);
    if (isSetup) {
      session.connector.setupWasAccepted();
    }
    return KEEP;
  }

  /**
   * Takes what the method threw, and then what the guard has made of it: an answer, a failure, or
   * KEEP with the method's own failure.
   */
  private @Nullable Object endInTrouble(
      @Nullable Throwable thrown, @Nullable Object answer, @Nullable Throwable failure)
      throws Throwable {
    if (exchange.admission == Admission.EXEMPT
        && failure != null
        && exchange.showsOutage(failure)
        && session.connector.outlastsFailure(failure, exchange.woven)
        && session.mayAcceptSetup()) {
      Object acceptance = acceptance();
      end(true);
      return acceptance;
    }
    if (isOfCommand && failure != null && exchange.showsOutage(failure)) {
      session.failedInOutage();
    }
    boolean wasAnswered = thrown instanceof JedisDataException;
    if (isUnsent && isOfCommand) {
      session.connector.withdraw();
    } else if (answer != KEEP && !(wasAnswered && !skip && session.connection().isConnected())) {
      session.connector.giveUp();
    } else if (!session.connection().isConnected() && CallStack.current().wasStopped()) {
      // A method's timeout has ended a blocking command. Jedis would connect again with no login.
      session.connector.giveUp();
    } else if (!wasAnswered) {
      session.endBatch();
    }
    boolean isOurs = failure instanceof TimedOut || failure instanceof Rejected;
    // An executor looks for a live node with these two, and must see which ones fail.
    CommandName name = session.batch.first.command();
    boolean isCallers = isOfCommand && !name.is("CLUSTER") && !name.is("PING");
    RetryingExecutor executor =
        isCallers && (isOurs || failure == null) ? RetryingExecutor.current() : null;
    end(false);
    if (executor != null) {
      executor.renewSlots(session.environment);
    }
    if (answer == KEEP || failure == null) {
      return answer;
    }
    throw executor == null ? failure : executor.carry(failure, !isUnsent && !name.onlyReads());
  }

  private void end(boolean well) {
    hasBegun = false;
    guard = null;
    session.answered(replies, well);
  }

  private @Nullable Object acceptance() {
    return shape == Shape.MANY
        ? Setup.acceptances(replies)
        : shaped(Setup.acceptance(session.batch.first));
  }

  private @Nullable Object shaped(@Nullable Object reply) {
    return shape == Shape.TEXT && reply instanceof byte[]
        ? new String((byte[]) reply, UTF_8)
        : reply;
  }

  /** The guard's view of the reading. */
  private final class Exchange extends JedisOperation implements FallbackAnswers, RemoteCall {
    Exchange(WovenMethod woven) {
      super(woven, Admission.ORDINARY);
    }

    /** An executor that repeats commands by itself would multiply the rule's attempts. */
    @Override
    public Repeatable repeatable(CallView call) {
      return !isOfCommand || !session.setup.isComplete() || RetryingExecutor.current() != null
          ? Repeatable.NEVER
          : repeatable(call, session.batch.first, !isUnsent && !session.connector.isPostponed());
    }

    @Override
    public @Nullable Object @Nullable [] beforeAttempt(CallView call) {
      if (call.attempts() > 0) {
        session.connector.writeAgain();
        isUnsent = true;
      }
      return null;
    }

    @Override
    public @Nullable String reasonToDivert(CallView call) {
      return session.connector.hasJustFailed() && mayMiss() && !call.isInStaticInitializer()
          ? "its connection has just failed to connect"
          : null;
    }

    @Override
    public @Nullable CompletableFuture<?> fallBack(CallView call, FallbackSettings fallback) {
      if (!CacheMisses.isOutage(call)) {
        return null;
      }
      if (session.batch.relation == Fills.Relation.FILL_OF_REAL_MISS) {
        session.markKeysStale();
        return CompletableFuture.completedFuture(shaped(Fills.replyTo(session.batch.first)));
      }
      return mayMiss()
          ? CompletableFuture.completedFuture(
              shaped(CacheMisses.answer(call, session.batch.first, Thread.currentThread())))
          : null;
    }

    void noteReply(@Nullable Object reply) {
      GuardView cache = session.batch.route.guard;
      RedisServer server = session.server;
      if (isOfCommand
          && cache != null
          && CacheMisses.areGivenBy(cache)
          && server != null
          && !session.hasOwnCache) {
        CacheMisses.noteReply(cache, server, session.batch.first, reply, Thread.currentThread());
      }
    }

    /** A connection with a cache of its own would keep the miss after the outage. */
    private boolean mayMiss() {
      return isOfCommand
          && !session.hasOwnCache
          && session.server != null
          && CacheMisses.canAnswer(session.server, session.batch.first);
    }

    @Override
    public long movedAt() {
      return admission == Admission.UNDER_WAY ? movedAt : Long.MIN_VALUE;
    }
  }

  /** Notes each read from the socket. */
  private final class MovingInput extends FilterInputStream {
    MovingInput(InputStream source) {
      super(source);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = in.read(bytes, offset, length);
      movedAt = session.environment.now();
      return count;
    }
  }
}
