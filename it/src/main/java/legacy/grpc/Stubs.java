package legacy.grpc;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import legacy.reactive.Arrivals;

/** Calls as generated stubs make them. Each gives the answers, and then any status but OK. */
public final class Stubs {
  private static final Context.Key<String> USER = Context.key("user");
  private static final Map<Integer, Channel> CHANNELS = new ConcurrentHashMap<>();
  private static final Map<String, Context.CancellableContext> OPEN = new ConcurrentHashMap<>();
  private static final ScheduledExecutorService TIMER =
      Executors.newSingleThreadScheduledExecutor();

  private static volatile Supplier<String> forInitializer = () -> "";

  private Stubs() {}

  /**
   * Its service config has gRPC itself try the service "own" three times, and an interceptor adds a
   * tenant.
   */
  static Channel channel(int port) {
    return CHANNELS.computeIfAbsent(
        port,
        key -> {
          Metadata tenant = new Metadata();
          tenant.put(Prices.TENANT, "trial-3");
          return ManagedChannelBuilder.forAddress("127.0.0.1", port)
              .usePlaintext()
              .enableRetry()
              .defaultServiceConfig(ownRetries())
              .intercept(MetadataUtils.newAttachHeadersInterceptor(tenant))
              .build();
        });
  }

  private static Map<String, ?> ownRetries() {
    Map<String, Object> policy = new HashMap<>();
    policy.put("maxAttempts", 3.0);
    policy.put("initialBackoff", "0.001s");
    policy.put("maxBackoff", "0.001s");
    policy.put("backoffMultiplier", 1.0);
    policy.put("retryableStatusCodes", Collections.singletonList("UNAVAILABLE"));
    Map<String, Object> method = new HashMap<>();
    method.put("name", Collections.singletonList(Collections.singletonMap("service", "own")));
    method.put("retryPolicy", policy);
    return Collections.singletonMap("methodConfig", Collections.singletonList(method));
  }

  private static String text(Throwable failure) {
    Status status = Status.fromThrowable(failure);
    return status.getCode() + " " + status.getDescription();
  }

  private static String blocking(int port, String method, String script, CallOptions options) {
    try {
      return ClientCalls.blockingUnaryCall(
          channel(port), Prices.method(method, MethodType.UNARY), options, script);
    } catch (StatusRuntimeException e) {
      return text(e);
    }
  }

  public static String blocking(int port, String method, String script) {
    return blocking(port, method, script, CallOptions.DEFAULT);
  }

  /** Makes a call from a static initializer. That can be done once in a JVM. */
  public static String inInitializer(int port, String method, String script) {
    forInitializer = () -> blocking(port, method, script);
    return Initialized.ANSWER;
  }

  private static final class Initialized {
    static final String ANSWER = forInitializer.get();
  }

  public static String withDeadline(int port, String method, String script, int millis) {
    return blocking(
        port, method, script, CallOptions.DEFAULT.withDeadlineAfter(millis, TimeUnit.MILLISECONDS));
  }

  public static String withContextDeadline(int port, String method, String script, int millis)
      throws Exception {
    try (Context.CancellableContext context =
        Context.current().withDeadlineAfter(millis, TimeUnit.MILLISECONDS, TIMER)) {
      return context.call(() -> blocking(port, method, script));
    }
  }

  /**
   * In a context that {@link #cancel} cancels. Each answer ends in the user that its callback saw.
   */
  public static String async(int port, String method, String type, String script) throws Exception {
    CompletableFuture<String> ended = new CompletableFuture<>();
    StringJoiner seen = new StringJoiner(" ");
    StreamObserver<String> observer =
        new StreamObserver<String>() {
          @Override
          public void onNext(String answer) {
            seen.add(answer + "@" + USER.get());
            Prices.events(script).add("received");
          }

          @Override
          public void onError(Throwable failure) {
            ended.complete(seen.add(text(failure)).toString());
          }

          @Override
          public void onCompleted() {
            ended.complete(seen.toString());
          }
        };
    Context.CancellableContext context =
        Context.current().withValue(USER, "alice").withCancellation();
    OPEN.put(script, context);
    context.run(
        () -> {
          ClientCall<String, String> call =
              channel(port)
                  .newCall(Prices.method(method, MethodType.valueOf(type)), CallOptions.DEFAULT);
          if (type.equals("UNARY")) {
            ClientCalls.asyncUnaryCall(call, script, observer);
          } else {
            ClientCalls.asyncBidiStreamingCall(call, observer).onNext(script);
          }
        });
    return ended.get();
  }

  public static void cancel(String script) {
    Objects.requireNonNull(OPEN.get(script)).cancel(null);
  }

  /** Takes the first answer of a stream, and never looks at its iterator again. */
  public static String first(int port, String method, String script) {
    try {
      return ClientCalls.blockingServerStreamingCall(
              channel(port),
              Prices.method(method, MethodType.SERVER_STREAMING),
              CallOptions.DEFAULT,
              script)
          .next();
    } catch (StatusRuntimeException e) {
      return text(e);
    }
  }

  /** Takes the first answer of a stream, and the rest once its thread has been interrupted. */
  public static String pausing(int port, String method, String script) {
    Iterator<String> answers =
        ClientCalls.blockingServerStreamingCall(
            channel(port),
            Prices.method(method, MethodType.SERVER_STREAMING),
            CallOptions.DEFAULT,
            script);
    StringJoiner seen = new StringJoiner(" ").add(answers.next());
    Prices.events(script).add("received");
    while (!Thread.interrupted()) {
      LockSupport.park();
    }
    try {
      answers.forEachRemaining(seen::add);
    } catch (StatusRuntimeException e) {
      seen.add(text(e));
    }
    return seen.toString();
  }

  /** {@link Arrivals} for two services, whose blocking stubs share 50 threads. */
  public static List<Long> load(int port, int seconds) throws InterruptedException {
    for (int i = 0; i < 200; i++) {
      quote(port, "warm/Read", "a");
    }
    ExecutorService threads = Executors.newFixedThreadPool(50);
    return Arrivals.run(
        seconds,
        well -> {
          CallOptions options =
              CallOptions.DEFAULT.withDeadlineAfter(
                  Arrivals.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
          return CompletableFuture.supplyAsync(
              () ->
                  ClientCalls.blockingUnaryCall(
                      channel(port),
                      Prices.method(well ? "healthy/Read" : "hanging/Read", MethodType.UNARY),
                      options,
                      well ? "a" : "hang"),
              threads);
        });
  }

  /** A method of the application's, for a rule of its own around the call. */
  public static String quote(int port, String method, String script) {
    return ClientCalls.blockingUnaryCall(
        channel(port), Prices.method(method, MethodType.UNARY), CallOptions.DEFAULT, script);
  }
}
