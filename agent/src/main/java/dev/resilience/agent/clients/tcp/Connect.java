package dev.resilience.agent.clients.tcp;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.IoFailures;
import dev.resilience.agent.spi.CallView;
import dev.resilience.agent.spi.Operation;
import dev.resilience.agent.spi.Repeatable;
import dev.resilience.agent.spi.WovenMethod;
import dev.resilience.rules.Rule;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.net.SocketImpl;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One blocking connect, as a call of a {@code tcp} rule. */
final class Connect extends Operation {
  private final Object socket;

  Connect(WovenMethod woven, Object socket) {
    super(woven);
    this.socket = socket;
  }

  @Override
  protected boolean isFailure(Rule rule, Throwable thrown) {
    return thrown instanceof IOException;
  }

  /** The JDK closes a socket whose connect has failed. */
  @Override
  public Repeatable repeatable(CallView call) {
    return Repeatable.NEVER;
  }

  @Override
  public Throwable rejection(String message) {
    return IoFailures.rejection(message);
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return IoFailures.timeout(message, cause);
  }

  @Override
  public boolean mayThrow(Class<? extends Throwable> checked) {
    return IOException.class.isAssignableFrom(checked);
  }

  @Override
  public StoppedBy stoppedBy() {
    return StoppedBy.SOCKET;
  }

  /** Callers may rely on a failed connect to close its socket, so a rejection does that too. */
  @Override
  public @Nullable CompletableFuture<?> deliver(CallView call) {
    if (call.isReplaced()) {
      try {
        if (socket instanceof SocketChannel) {
          ((SocketChannel) socket).close();
        } else {
          Access.lookup()
              .findVirtual(SocketImpl.class, "close", MethodType.methodType(void.class))
              .invoke(socket);
        }
      } catch (Throwable alreadyBroken) {
        // The caller gets the connect's own failure.
      }
    }
    return null;
  }
}
