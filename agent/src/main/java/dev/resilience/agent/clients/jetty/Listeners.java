package dev.resilience.agent.clients.jetty;

import dev.resilience.agent.protocols.http.BodyWatch;
import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.weave.Fields;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The application's listeners for a response. The client itself gives them the headers and the body
 * of a response that is passed on. Its beginning and its end come from here, so that they come
 * once.
 */
abstract class Listeners {
  final Api api;

  private Listeners(Api api) {
    this.api = api;
  }

  /** Takes the request's listeners, and the one that was given to {@code send}. */
  static Listeners of(Api api, Object request, @Nullable Object last) {
    Object own = Api.field(request, "responseListeners");
    return api.is12 ? new InObject(api, own, last) : new InList(api, (List<?>) own, last);
  }

  /** Returns what a request has in place of these listeners. */
  abstract Object none();

  /** Returns these listeners as a request keeps them. */
  abstract Object all();

  /** Calls a method of the client's that notifies these listeners. */
  abstract void tell(String method, @Nullable Object... arguments);

  /** Returns the listeners of a conversation together with one that takes the body. */
  abstract Object withReader(Object current, Object reader);

  /** Returns the listeners of a conversation together with these, for the headers and the body. */
  abstract Object withThese(Object current, Attempt attempt);

  /** Gives the readers a body from memory as they ask for it, and then completes the future. */
  abstract void feed(Object response, ByteBuffer body, CompletableFuture<Boolean> read);

  /**
   * Gives these listeners a response from memory, all but its end. The client's own way to do that
   * does not wait for a reader's demand, and so loses the body of a reactive one.
   */
  final void replay(Object response, byte[] body, CompletableFuture<Boolean> read) {
    tell("notifyBegin", response);
    for (Object field : (Iterable<?>) Api.get(response, "getHeaders")) {
      tell("notifyHeader", response, field);
    }
    tell("notifyHeaders", response);
    try {
      feed(response, ByteBuffer.wrap(body), read);
    } catch (RuntimeException thrownByReader) {
      read.completeExceptionally(thrownByReader);
    }
  }

  /** Versions 9.4 to 11. */
  private static final class InList extends Listeners {
    private final List<Object> own;
    private final Object notifier;

    InList(Api api, List<?> earlier, @Nullable Object last) {
      super(api);
      own = new ArrayList<>(earlier);
      if (last != null) {
        own.add(last);
      }
      notifier = api.make("ResponseNotifier");
    }

    @Override
    Object none() {
      return new ArrayList<>();
    }

    @Override
    Object all() {
      return new ArrayList<>(own);
    }

    @Override
    void tell(String method, @Nullable Object... arguments) {
      Api.call(notifier, method, Stream.concat(Stream.of(own), Arrays.stream(arguments)).toArray());
    }

    @Override
    List<Object> withReader(Object current, Object reader) {
      List<Object> all = new ArrayList<>((List<?>) current);
      all.add(reader);
      return all;
    }

    @Override
    Object withThese(Object current, Attempt attempt) {
      List<Object> all = new ArrayList<>((List<?>) current);
      Class<?> reader = api.type("Response$DemandedContentListener");
      boolean hasReader = false;
      for (Object listener : own) {
        for (Class<?> type :
            Arrays.asList(
                api.type("Response$HeaderListener"),
                api.type("Response$HeadersListener"),
                reader)) {
          boolean isWatched = type == reader && !hasReader;
          if (type.isInstance(listener)) {
            hasReader |= isWatched;
            all.add(
                Interposed.before(
                    listener,
                    type,
                    (method, arguments, call) ->
                        isWatched ? read(attempt, method, arguments, call) : call.call()));
          }
        }
      }
      return hasReader ? all : withReader(all, attempt.reader());
    }

    @Override
    void feed(Object response, ByteBuffer body, CompletableFuture<Boolean> read) {
      List<Object> readers =
          own.stream()
              .filter(api.type("Response$DemandedContentListener")::isInstance)
              .collect(Collectors.toList());
      AtomicInteger unfinished = new AtomicInteger(readers.size() + 1);
      Runnable finished =
          () -> {
            if (unfinished.decrementAndGet() == 0) {
              read.complete(true);
            }
          };
      Object callback = api.callback(read::completeExceptionally);
      for (Object reader : readers) {
        // A reader's first demand brings the body, and its second the end.
        AtomicInteger demands = new AtomicInteger(body.hasRemaining() ? 0 : 1);
        Api.call(
            reader,
            "onBeforeContent",
            response,
            new LongConsumer() {
              @Override
              public void accept(long more) {
                for (long left = Math.min(2, more); left > 0; left--) {
                  int step = demands.getAndIncrement();
                  if (step == 0) {
                    Api.call(reader, "onContent", response, this, body.duplicate(), callback);
                  } else if (step == 1) {
                    finished.run();
                  }
                }
              }
            });
      }
      finished.run();
    }

    /** Both of a reader's methods have the response first, and then a way to ask for more. */
    private static @Nullable Object read(
        Attempt attempt, String method, @Nullable Object[] arguments, Interposed.Own call)
        throws Throwable {
      BodyWatch watch = attempt.response.watch();
      if (watch == null || !method.startsWith("on")) {
        return call.call();
      }
      LongConsumer demand = (LongConsumer) Objects.requireNonNull(arguments[1]);
      arguments[1] =
          (LongConsumer)
              more -> {
                watch.asked(more);
                demand.accept(more);
              };
      if (method.equals("onContent")) {
        watch.arrived();
        watch.copy(() -> BodyWatch.bytesOf((ByteBuffer) Objects.requireNonNull(arguments[2])));
      }
      try {
        return call.call();
      } finally {
        watch.passedOn();
      }
    }
  }

  /** Version 12. */
  private static final class InObject extends Listeners {
    private final Object own;

    InObject(Api api, Object own, @Nullable Object last) {
      super(api);
      this.own = own;
      Api.call(own, "addCompleteListener", last, true);
    }

    @Override
    Object none() {
      return api.make("ResponseListeners");
    }

    @Override
    Object all() {
      return own;
    }

    @Override
    void tell(String method, @Nullable Object... arguments) {
      Api.call(own, method, arguments);
    }

    @Override
    Object withReader(Object current, Object reader) {
      Object all = api.make("ResponseListeners", current);
      Api.call(all, "addContentSourceListener", reader);
      return all;
    }

    @Override
    Object withThese(Object current, Attempt attempt) {
      Object reader = Fields.read(own, "contentSourceListener");
      Object all =
          withReader(
              current,
              reader == null
                  ? attempt.reader()
                  : api.listener(
                      (method, arguments) ->
                          Api.call(
                              reader,
                              method,
                              arguments[0],
                              watched(arguments[1], attempt.response.watch())),
                      "Response$ContentSourceListener"));
      Api.call(all, "addHeaderListener", Fields.read(own, "headerListener"));
      Api.call(all, "addHeadersListener", Fields.read(own, "headersListener"));
      return all;
    }

    @Override
    void feed(Object response, ByteBuffer body, CompletableFuture<Boolean> read) {
      // The last chunk is empty, so a reader has handled all of the body when it takes that.
      Object source =
          api.make(
              "ByteBufferContentSource",
              Arrays.asList(body, ByteBuffer.allocate(0)).subList(body.hasRemaining() ? 0 : 1, 2));
      tell(
          "notifyContentSource",
          response,
          Interposed.before(
              source,
              api.type("Content$Source"),
              (method, arguments, call) -> {
                Object chunk = call.call();
                if (method.equals("fail")) {
                  read.completeExceptionally((Throwable) arguments[0]);
                } else if (method.equals("read")
                    && chunk != null
                    && (Boolean) Api.get(chunk, "isLast")) {
                  read.complete(true);
                }
                return chunk;
              }));
    }

    private Object watched(Object source, @Nullable BodyWatch watch) {
      if (watch == null) {
        return source;
      }
      return Interposed.before(
          source,
          api.type("Content$Source"),
          (method, arguments, call) -> {
            if (method.equals("demand")) {
              watch.asked(1);
            }
            Object chunk = call.call();
            if (method.equals("read") && chunk != null) {
              watch.readerIsFull();
              watch.copy(() -> BodyWatch.bytesOf((ByteBuffer) Api.get(chunk, "getByteBuffer")));
              watch.passedOn();
            }
            return chunk;
          });
    }
  }
}
