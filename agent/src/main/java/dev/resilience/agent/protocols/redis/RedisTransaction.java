package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.protocols.redis.CommandName.Role;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import org.jspecify.annotations.Nullable;

/** Follows WATCH and MULTI on one connection, and tells the calls around them. */
public final class RedisTransaction {
  private volatile boolean watching;

  /** It is not null from MULTI to EXEC or DISCARD. */
  private volatile @Nullable Transaction queueing;

  /** Notes a command that is being sent, and returns whether it is a part of a transaction. */
  public boolean follow(CommandName command) {
    Transaction open = queueing;
    if (open != null && !command.onlyReads()) {
      open.changed();
    }
    if (command.role != Role.TRANSACTION) {
      return open != null || watching;
    }
    if (command.is("WATCH") || command.is("UNWATCH")) {
      watching = command.is("WATCH");
    } else if (!command.is("MULTI")) {
      end();
    } else if (open == null) {
      queueing = CallStack.current().beginTransaction(null);
    }
    return true;
  }

  public boolean isOpen() {
    return watching || queueing != null;
  }

  /** Is called too when the connection has ended, which ends its transaction on the server. */
  public void end() {
    Transaction open = queueing;
    queueing = null;
    watching = false;
    if (open != null) {
      open.end();
    }
  }
}
