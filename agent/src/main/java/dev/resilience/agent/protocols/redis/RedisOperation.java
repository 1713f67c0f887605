package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.spi.Admission;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.Rule;
import org.jspecify.annotations.Nullable;

/** What the outcome of a Redis command means, whichever client sent it. */
public abstract class RedisOperation extends Operation {
  /**
   * The starts of the errors by which a server refuses all work without doing any. Errors such as
   * OOM and READONLY are not among them, since the server still answers reads.
   */
  private static final String[] UNAVAILABLE = {
    "LOADING ", "BUSY ", "CLUSTERDOWN ", "MASTERDOWN ", "ERR max number of clients"
  };

  /** A command's admission is chosen before its call begins. */
  public Admission admission;

  protected RedisOperation(WovenMethod woven, Admission admission) {
    super(woven);
    this.admission = admission;
  }

  /** The server's error, if the exception stands for a reply. */
  protected abstract @Nullable String errorReply(Throwable thrown);

  /** Whether an exception that is no reply tells of the connection, and not of the caller. */
  protected abstract boolean isConnectionFailure(Throwable thrown);

  /** Whether an exception shows that the server cannot be used. */
  public final boolean showsOutage(Throwable thrown) {
    return errorReply(thrown) == null ? isConnectionFailure(thrown) : refusal(thrown) != null;
  }

  @Override
  public final Admission admission() {
    return admission;
  }

  @Override
  protected final boolean isFailure(Rule rule, Throwable thrown) {
    return showsOutage(thrown);
  }

  @Override
  public final String describe(@Nullable Object result, @Nullable Throwable thrown) {
    String refusal = refusal(thrown);
    return refusal != null ? refusal.trim() : super.describe(result, thrown);
  }

  @Override
  public final boolean mayThrow(Class<? extends Throwable> checked) {
    return false;
  }

  @Override
  public Repeatable repeatable(CallView call) {
    return Repeatable.NEVER;
  }

  /** Whether a command that stands alone may be sent again after the call's last outcome. */
  protected final Repeatable repeatable(CallView call, RedisRequest request, boolean wasSent) {
    return Repeatable.safeIf(
        !wasSent || request.command().onlyReads() || refusal(call.thrown()) != null);
  }

  /** Whether a server's error says that it refuses all work for now. */
  public static boolean isRefusal(@Nullable String error) {
    return startOfRefusal(error) != null;
  }

  private @Nullable String refusal(@Nullable Throwable thrown) {
    return startOfRefusal(thrown == null ? null : errorReply(thrown));
  }

  private static @Nullable String startOfRefusal(@Nullable String error) {
    for (String start : UNAVAILABLE) {
      if (error != null && error.startsWith(start)) {
        return start;
      }
    }
    return null;
  }
}
