package dev.resilience.agent.protocols.redis;

import dev.resilience.agent.protocols.redis.CommandName.Role;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Transaction;
import org.jspecify.annotations.Nullable;

/** Follows WATCH and MULTI on one connection, and tells the calls around them. */
public final class RedisTransaction {
  /** It is not null from WATCH to UNWATCH, EXEC or DISCARD. */
  private volatile @Nullable Transaction watching;

  /** It is not null from MULTI to EXEC or DISCARD. */
  private volatile @Nullable Transaction queueing;

  /** Notes a command that is being sent, and returns whether it is a part of a transaction. */
  public boolean follow(CommandName command) {
    Transaction open = queueing;
    if (open != null && !command.onlyReads()) {
      open.changed();
    }
    if (command.role != Role.TRANSACTION) {
      return open != null || watching != null;
    }
    Transaction watch = watching;
    if (command.is("WATCH")) {
      watching = watch != null ? watch : CallStack.current().beginTransaction(null);
    } else if (command.is("UNWATCH")) {
      endWatch();
    } else if (!command.is("MULTI")) {
      end();
    } else if (open == null) {
      if (watch != null) {
        watch.failed(); // The transaction uses the WATCH up, so a second one would run unchecked.
      }
      queueing = CallStack.current().beginTransaction(null);
    }
    return true;
  }

  public boolean isOpen() {
    return watching != null || queueing != null;
  }

  /** Is called too when the connection has ended, which ends its transaction on the server. */
  public void end() {
    Transaction open = queueing;
    queueing = null;
    endWatch();
    if (open != null) {
      open.end();
    }
  }

  private void endWatch() {
    Transaction watch = watching;
    watching = null;
    if (watch != null) {
      watch.end();
    }
  }
}
