package dev.resilience.agent.clients.ldap;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.spi.Stoppable;
import dev.resilience.agent.weave.Site;
import org.jspecify.annotations.Nullable;

/**
 * A {@code rebind}, which reads an entry, deletes it and adds it anew. From the delete on, nothing
 * is rejected or stopped, since that would lose the entry.
 */
final class Replacing extends Stoppable {
  private volatile boolean hasBegunToDelete;

  static InstanceAdapter adapter(Site site) {
    return (context, arguments) -> Calls.get().marked(site.rulebook.environment, new Replacing());
  }

  /** Is told of each request, and says whether it is part of a rebind that has to be finished. */
  static boolean includes(String request) {
    Replacing rebind = CallStack.current().enclosing(Replacing.class);
    if (rebind != null && request.equals("delete")) {
      rebind.hasBegunToDelete = true;
    }
    return rebind != null && rebind.hasBegunToDelete;
  }

  @Override
  public StoppedBy stoppedBy() {
    return hasBegunToDelete ? StoppedBy.NOTHING : StoppedBy.SOCKET_OR_INTERRUPT;
  }

  @Override
  public WhenStopped whenStopped() {
    return WhenStopped.KEEP_OUTCOME;
  }

  @Override
  public WhenLate whenLate() {
    return WhenLate.RUN;
  }

  @Override
  public Throwable timeout(String message, @Nullable Throwable cause) {
    return LdapCall.timedOut(message);
  }
}
