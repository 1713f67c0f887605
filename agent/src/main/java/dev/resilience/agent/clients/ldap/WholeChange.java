package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.EnclosingWork;
import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;

/**
 * A change that takes several requests, and could lose an entry if it ended between them. Once it
 * has begun, none of its requests is rejected or stopped.
 */
final class WholeChange extends EnclosingWork {
  private volatile boolean hasBegun;

  private WholeChange(boolean hasBegun) {
    this.hasBegun = hasBegun;
  }

  /** A {@code rebind} reads an entry, deletes it and adds it anew. It begins with the delete. */
  static InstanceAdapter rebinding(Site site) {
    return (context, arguments) -> new WholeChange(false).enter(site);
  }

  static ResilienceCall begin(Site site) {
    return new WholeChange(true).enter(site);
  }

  /** Is told of each request, and says whether it is part of a change that has to be finished. */
  static boolean includes(String request) {
    WholeChange change = CallStack.current().enclosing(WholeChange.class);
    if (change != null && request.equals("delete")) {
      change.hasBegun = true;
    }
    return change != null && change.hasBegun;
  }

  @Override
  public StoppedBy stoppedBy() {
    return hasBegun ? StoppedBy.NOTHING : StoppedBy.SOCKET_OR_INTERRUPT;
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return LdapCall.timedOut(message);
  }
}
