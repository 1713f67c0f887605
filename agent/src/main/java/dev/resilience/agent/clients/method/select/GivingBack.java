package dev.resilience.agent.clients.method.select;

import dev.resilience.agent.weave.MethodShape;
import dev.resilience.rules.kind.MethodPattern;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The methods that a wildcard never means. Rejecting one would leak what it was to give back, or
 * break collections and logging.
 */
public final class GivingBack {
  private static final Set<String> NAMES =
      new HashSet<>(
          Arrays.asList(
              ("abort abortTransaction ack acknowledge basicAck basicNack basicReject cancel"
                      + " cleanup cleanUp close closeConnection closeQuietly commit commitAsync"
                      + " commitSync commitTransaction destroy discard disconnect dispose free"
                      + " giveBack invalidateObject logout nack quit recycle release"
                      + " releaseConnection releaseLock returnBrokenResource returnConnection"
                      + " returnObject returnResource returnResourceObject rollback"
                      + " rollbackTransaction shutdown shutdownNow stop unlock unsubscribe unwatch")
                  .split(" ")));

  private static final List<String> OBJECT_METHODS =
      Arrays.asList(
          "toString()", "hashCode()", "equals(Ljava/lang/Object;)", "finalize()", "clone()");

  /** A method that takes a lock or a permit, which its caller is to give back. */
  private static final Pattern TAKES =
      Pattern.compile(
          "(acquire|tryAcquire|lock|tryLock)(Interruptibly|Uninterruptibly|Lock|Permit)?");

  private GivingBack() {}

  /** On a pool, such a method would lock for the wrong thread, or after its caller has left. */
  public static boolean isOwedAfter(MethodShape method) {
    return TAKES.matcher(method.sourceName).matches();
  }

  static boolean isLeftOut(MethodPattern pattern, MethodShape method) {
    return !pattern.hasExactName()
        && (NAMES.contains(method.sourceName) || OBJECT_METHODS.contains(method.signature()));
  }
}
