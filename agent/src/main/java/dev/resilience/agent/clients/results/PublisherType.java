package dev.resilience.agent.clients.results;

import dev.resilience.agent.clients.TypedAdapters;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.MethodShape;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One library's publisher. Its method only assembles it, and each subscription is a call. */
public final class PublisherType {
  /** How many values a subscription gives. */
  public enum Values {
    NONE,
    ONE,
    AT_MOST_ONE,
    MANY
  }

  private static final String CLIENTS = "dev.resilience.agent.clients.";

  /** The package of the code that is compiled against Reactor. WebClient's adapter uses it too. */
  public static final String REACTOR_CODE = CLIENTS + "reactor.typed.";

  private static final String REACTIVE_STREAMS_CODE = CLIENTS + "results.reactivestreams.";

  private static final Map<String, PublisherType> BY_CLASS_NAME = new HashMap<>();

  static {
    String mono = "reactor.core.publisher.Mono";
    Adapter.Factory reactor =
        new TypedAdapters("Reactor", mono, REACTOR_CODE + "Adapters", REACTIVE_STREAMS_CODE);
    add(mono, reactor, Values.AT_MOST_ONE);
    add("reactor.core.publisher.Flux", reactor, Values.MANY);
    addRxJava(
        "rx.", new TypedAdapters("RxJava 1", "rx.Observable", CLIENTS + "rxjava.v1.Adapters"));
    for (String prefix : new String[] {"io.reactivex.", "io.reactivex.rxjava3.core."}) {
      String code = CLIENTS + "rxjava.v2.Adapters";
      addRxJava(
          prefix, new TypedAdapters("RxJava", prefix + "Observable", code, REACTIVE_STREAMS_CODE));
    }
  }

  /** Makes the adapter that wraps what a method returns. */
  public final Adapter.Factory adapters;

  public final Values values;

  /** Whether it is a stream of RxJava's, which applications also use for rare events. */
  public final boolean mayCarryEvents;

  /** Whether it is a Single of RxJava 2 or 3, which can neither be empty nor give null. */
  public final boolean needsValue;

  private PublisherType(String className, Adapter.Factory adapters, Values values) {
    this.adapters = adapters;
    this.values = values;
    mayCarryEvents = values == Values.MANY && !className.startsWith("reactor.");
    needsValue = values == Values.ONE && !className.startsWith("rx.");
  }

  private static void addRxJava(String prefix, Adapter.Factory adapters) {
    add(prefix + "Completable", adapters, Values.NONE);
    add(prefix + "Single", adapters, Values.ONE);
    add(prefix + "Maybe", adapters, Values.AT_MOST_ONE);
    add(prefix + "Observable", adapters, Values.MANY);
    add(prefix + "Flowable", adapters, Values.MANY);
  }

  private static void add(String className, Adapter.Factory adapters, Values values) {
    BY_CLASS_NAME.put(className, new PublisherType(className, adapters, values));
  }

  /** Returns null unless the method declares that it returns one of these publishers. */
  public static @Nullable PublisherType of(MethodShape method) {
    return BY_CLASS_NAME.get(method.returnType());
  }
}
