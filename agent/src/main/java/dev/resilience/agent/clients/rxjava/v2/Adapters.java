package dev.resilience.agent.clients.rxjava.v2;

import dev.resilience.agent.clients.results.reactivestreams.ToSignals;
import dev.resilience.agent.clients.results.reactivestreams.ToSubscriber;
import dev.resilience.agent.clients.results.streams.Signals;
import dev.resilience.agent.clients.rxjava.RxAdapter;
import dev.resilience.agent.runtime.Causes;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** Converts each type of RxJava 2 and 3 to a Publisher, and back, with RxJava's own operators. */
public final class Adapters implements Adapter.Factory {
  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    return new Conversions(site);
  }

  private static final class Conversions extends RxAdapter {
    /** The conversion for each of RxJava's types that is no Publisher. */
    private final Map<Class<?>, MethodHandle> toFlowable = new HashMap<>();

    private final MethodHandle fromIterable;
    private final MethodHandle toDeclared;

    Conversions(Site site) throws ReflectiveOperationException {
      super(site);
      Class<?> declared = site.returnType();
      Class<?> flowable = beside(declared, "Flowable");
      MethodHandles.Lookup lookup = MethodHandles.publicLookup();
      for (String name : new String[] {"Single", "Maybe", "Completable"}) {
        Class<?> type = beside(declared, name);
        toFlowable.put(type, lookup.unreflect(type.getMethod("toFlowable")));
      }
      // An Observable has no demand, and neither has the subscriber of the one that replaces it.
      Class<?> observable = beside(declared, "Observable");
      Class<?> strategy = beside(declared, "BackpressureStrategy");
      toFlowable.put(
          observable,
          MethodHandles.insertArguments(
              lookup.unreflect(observable.getMethod("toFlowable", strategy)),
              1,
              strategy.getField(declared == observable ? "MISSING" : "BUFFER").get(null)));
      fromIterable = lookup.unreflect(flowable.getMethod("fromIterable", Iterable.class));
      MethodHandle fromPublisher =
          lookup.unreflect(flowable.getMethod("fromPublisher", Publisher.class));
      toDeclared =
          declared == flowable
              ? fromPublisher
              : MethodHandles.filterReturnValue(
                  fromPublisher, lookup.unreflect(flowable.getMethod(operatorThatGives(declared))));
    }

    private static Class<?> beside(Class<?> type, String name) throws ClassNotFoundException {
      return Class.forName(
          type.getName().replace(type.getSimpleName(), name), false, type.getClassLoader());
    }

    private static String operatorThatGives(Class<?> type) {
      switch (type.getSimpleName()) {
        case "Single":
          return "singleOrError";
        case "Maybe":
          return "singleElement";
        case "Completable":
          return "ignoreElements";
        default:
          return "toObservable";
      }
    }

    @Override
    protected Object create(Consumer<Signals> onSubscription) {
      Publisher<Object> each = subscriber -> onSubscription.accept(new ToSubscriber(subscriber));
      return apply(toDeclared, each);
    }

    @Override
    protected void subscribeTo(Object source, Signals subscriber) {
      MethodHandle conversion = conversionOf(source);
      Object publisher = conversion == null ? source : apply(conversion, source);
      ((Publisher<?>) publisher).subscribe(new ToSignals(subscriber));
    }

    @Override
    public boolean isSource(Object answer) {
      return answer instanceof Publisher || conversionOf(answer) != null;
    }

    @Override
    public Object sourceOf(List<?> elements) {
      return apply(fromIterable, elements);
    }

    private @Nullable MethodHandle conversionOf(Object source) {
      MethodHandle found = null;
      for (Class<?> type = source.getClass();
          found == null && type != null;
          type = type.getSuperclass()) {
        found = toFlowable.get(type);
      }
      return found;
    }

    private static Object apply(MethodHandle operator, Object argument) {
      try {
        return operator.invoke(argument);
      } catch (Throwable e) {
        throw Causes.unchecked(e);
      }
    }
  }
}
