package dev.resilience.agent.clients.rxjava;

import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.clients.reactor.Publishers;
import dev.resilience.agent.clients.results.PublisherType;
import org.jspecify.annotations.Nullable;

/** Knows RxJava's types by name. */
public final class RxJava {
  private static final String HERE = "dev.resilience.agent.clients.rxjava.";

  private RxJava() {}

  /** Returns null for a class that is none of RxJava's publishers. */
  public static @Nullable PublisherType publisherOf(String className) {
    String prefix = className.substring(0, className.lastIndexOf('.') + 1);
    boolean isFirst = prefix.equals("rx.");
    if (!isFirst
        && !prefix.equals("io.reactivex.")
        && !prefix.equals("io.reactivex.rxjava3.core.")) {
      return null;
    }
    PublisherType.Values values = valuesOf(className.substring(prefix.length()));
    String anchor = prefix + "Observable";
    if (values == null) {
      return null;
    }
    return new PublisherType(
        isFirst
            ? new TypedAdapters("RxJava 1", anchor, HERE + "v1.Adapters")
            : new TypedAdapters(
                "RxJava", anchor, HERE + "v2.Adapters", Publishers.REACTIVE_STREAMS),
        values);
  }

  private static PublisherType.@Nullable Values valuesOf(String simpleName) {
    switch (simpleName) {
      case "Completable":
        return PublisherType.Values.NONE;
      case "Single":
        return PublisherType.Values.ONE;
      case "Maybe":
        return PublisherType.Values.AT_MOST_ONE;
      case "Observable":
      case "Flowable":
        return PublisherType.Values.MANY;
      default:
        return null;
    }
  }
}
