package dev.resilience.agent.clients.addresses;

import dev.resilience.agent.protocols.addresses.HungAddresses;
import dev.resilience.agent.protocols.addresses.TriesEachAddress;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.ConnectStoppedException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One blocking connect, whose outcome says whether its address answers. */
final class Connect extends ResilienceCall {
  private final @Nullable Object peer;
  private final long beganAt = System.nanoTime();

  Connect(@Nullable Object peer) {
    this.peer = peer;
  }

  /**
   * Takes over {@code Socket.connect}. If the client has another address to try, this one gets half
   * of the time that the call has left, so that the call's timeout does not come before the
   * client's.
   */
  static Connect ofSocket(Environment environment, @Nullable Object peer, int timeoutMillis) {
    Connect connect = new Connect(peer);
    CallStack stack = CallStack.current();
    TriesEachAddress call = stack.enclosing(TriesEachAddress.class);
    if (call != null && stack.deadline() != Environment.NEVER && hasNext(call.addresses(), peer)) {
      long half = TimeUnit.NANOSECONDS.toMillis(stack.deadline() - environment.now()) / 2;
      if (half > 0 && half < (timeoutMillis == 0 ? Integer.MAX_VALUE : timeoutMillis)) {
        connect.replacements = new Object[] {peer, (int) half};
      }
    }
    return connect;
  }

  private static boolean hasNext(List<InetAddress> addresses, @Nullable Object peer) {
    int at = addresses.indexOf(HungAddresses.addressOf(peer));
    return at >= 0 && at + 1 < addresses.size();
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    if (thrown == null) {
      HungAddresses.answered(peer);
    } else if (thrown instanceof SocketTimeoutException
        || thrown instanceof ConnectStoppedException
        || System.nanoTime() - beganAt >= HungAddresses.PATIENCE_NANOS) {
      HungAddresses.hung(peer);
    } else {
      HungAddresses.refused(peer);
    }
    return KEEP;
  }
}
