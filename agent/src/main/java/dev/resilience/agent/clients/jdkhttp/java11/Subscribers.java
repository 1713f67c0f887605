package dev.resilience.agent.clients.jdkhttp.java11;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.spi.GuardView;
import java.lang.invoke.MethodType;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;

/**
 * Knows the client's own body subscribers. The client asks those for their body on the spot, and
 * any other on a second thread. That handover costs more than all the guards together, so a {@link
 * WatchedBody} is a {@link TrustedBody} where the client has a mark of trust.
 */
final class Subscribers {
  private static final String INTERNAL = "jdk.internal.net.http";
  private static final String TRUSTED = INTERNAL + ".ResponseSubscribers$TrustedSubscriber";

  private static final boolean HAS_MARK = obtainMark();

  // These two hand over nothing before the body is whole.
  private static final Class<?> COLLECTING = BodySubscribers.ofByteArray().getClass();
  private static final Class<?> DISCARDING = BodySubscribers.discarding().getClass();

  private Subscribers() {}

  /** Runs the initializer now, where a failure leaves requests unguarded and does not fail them. */
  static void initialize() {}

  /** Whether a second attempt can be given a fresh one, with no trace of a body cut short. */
  static boolean startsOver(BodySubscriber<?> subscriber) {
    return subscriber.getClass() == COLLECTING || subscriber.getClass() == DISCARDING;
  }

  static <T> WatchedBody<T> watched(BodySubscriber<T> own, GuardView guard, BodyWatch watch) {
    return HAS_MARK
        ? TrustedBody.wrapping(own, guard, watch)
        : new WatchedBody<>(own, guard, watch);
  }

  /** The mark is an interface in a package that is exported here to the agent's loader alone. */
  private static boolean obtainMark() {
    Class<?> trusted;
    try {
      trusted = Class.forName(TRUSTED);
      trusted.getMethod("needsExecutor", BodySubscriber.class);
    } catch (ReflectiveOperationException versionWithoutTheMark) {
      return false;
    }
    try {
      MethodType export = MethodType.methodType(void.class, String.class, Module.class);
      Access.lookup()
          .findVirtual(Module.class, "implAddExports", export)
          .invoke(trusted.getModule(), INTERNAL, Subscribers.class.getModule());
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    // Naming the class loads it before any request needs it.
    return trusted.isAssignableFrom(TrustedBody.class);
  }
}
