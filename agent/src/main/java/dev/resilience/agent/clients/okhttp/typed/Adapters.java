package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.consumers.MessageInHand;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.agent.weave.WeakIdentityMap;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Objects;
import okhttp3.Callback;
import okhttp3.Connection;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Guards a call, and takes part in the client's decisions to send it again. */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames EXECUTE =
      new ApiNames(Collections.singletonList("okhttp3.Call"), "execute");
  private static final ApiNames ENQUEUE =
      new ApiNames(Collections.singletonList("okhttp3.Call"), "enqueue");

  private final PrivateField<OkHttpClient> client;

  /** The name of the thread that enqueued each call. */
  private final WeakIdentityMap<Object, String> enqueuedBy = new WeakIdentityMap<>();

  /** The message that a consumer was handling as it enqueued a call, which may then wait too. */
  private final WeakIdentityMap<Object, MessageInHand> messages = new WeakIdentityMap<>();

  public Adapters() throws ReflectiveOperationException {
    Class<?> type =
        Class.forName(
            "okhttp3.internal.http.RetryAndFollowUpInterceptor",
            false,
            Adapters.class.getClassLoader());
    Class.forName(
        "okhttp3.internal.http.CallServerInterceptor", false, Adapters.class.getClassLoader());
    client = new PrivateField<>(type, "client");
    require(type, "recover", IOException.class);
    require(type, "followUpRequest", Response.class);
  }

  private static void require(Class<?> type, String name, Class<?> first)
      throws NoSuchMethodException {
    for (Method method : type.getDeclaredMethods()) {
      if (method.getName().equals(name)
          && method.getParameterCount() > 0
          && method.getParameterTypes()[0] == first) {
        return;
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }

  @Override
  public Adapter create(Site site) {
    if (site.className.endsWith("RouteSelector")) {
      return (selector, arguments) -> selector == null ? null : new AddressOrder(selector);
    }
    if (site.className.endsWith("$AsyncCall")) {
      return (dispatched, arguments) -> {
        Object call = Fields.read(dispatched, "this$0");
        MessageInHand message = call == null ? null : messages.get(call);
        return message == null ? null : message.handleUntilExit();
      };
    }
    if (site.name().equals("enqueue")) {
      return (call, arguments) -> {
        if (call == null || arguments == null || arguments[0] == null) {
          return null;
        }
        enqueuedBy.putIfAbsent(call, Thread.currentThread().getName());
        MessageInHand message = MessageInHand.current();
        if (message != null) {
          messages.putIfAbsent(call, message);
        }
        return Enqueued.enter(call, (Callback) arguments[0]);
      };
    }
    boolean guards =
        site.name().equals("intercept") && !site.className.endsWith("CallServerInterceptor");
    return (interceptor, arguments) -> {
      Object first = Objects.requireNonNull(Objects.requireNonNull(arguments)[0]);
      if (guards) {
        Interceptor.Chain chain = (Interceptor.Chain) first;
        String caller = enqueuedBy.get(chain.call());
        OkHttpRequest request =
            new OkHttpRequest(
                site, client.require(Objects.requireNonNull(interceptor)), chain, caller);
        return request.enter(
            request.route(caller == null ? EXECUTE : ENQUEUE), interceptor, arguments);
      }
      OkHttpRequest request = ResendingRequest.current(OkHttpRequest.class);
      if (request == null) {
        return null;
      }
      if (first instanceof IOException) {
        return new Recovery(request, (IOException) first);
      }
      if (first instanceof Response) {
        request.isOnWire = false;
        int status = ((Response) first).code();
        return (status == 408 || status == 503) && (request.isRetriedByRule() || request.isLate())
            ? Skipped.returning(null)
            : null;
      }
      Connection connection = ((Interceptor.Chain) first).connection();
      request.markSent();
      if (request.isRetriedByRule()) {
        request.sendsOnNewConnection(Objects.equals(Fields.read(connection, "successCount"), 0));
      }
      request.isOnWire = true;
      request.sharesSocket =
          connection != null
              && connection.protocol() != Protocol.HTTP_1_1
              && connection.protocol() != Protocol.HTTP_1_0;
      return null;
    };
  }

  /** Has the last word on whether the client tries again after a failure. */
  private static final class Recovery extends ResilienceCall {
    private final OkHttpRequest request;
    private final boolean mayHaveArrived;

    Recovery(OkHttpRequest request, IOException failure) {
      this.request = request;
      // Another address after a failed connect, or a stream that HTTP/2 refused, is a first send.
      mayHaveArrived =
          request.isOnWire
              && !failure.getClass().getName().endsWith("ConnectionShutdownException")
              && !String.valueOf(failure.getMessage()).endsWith("REFUSED_STREAM");
      request.isOnWire = false;
      wantsResult = true;
    }

    @Override
    public Object exit(
        @Nullable Object result,
        @Nullable Throwable thrown,
        @Nullable Object @Nullable [] arguments) {
      boolean refused =
          Boolean.TRUE.equals(result)
              && (mayHaveArrived ? !request.allowResend() : request.isLate());
      return refused ? (Object) false : KEEP;
    }
  }
}
