package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Handovers;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.Connection;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Response;
import okhttp3.internal.http.CallServerInterceptor;
import okhttp3.internal.http.RetryAndFollowUpInterceptor;
import org.jspecify.annotations.Nullable;

/** Guards a call, and takes part in the client's decisions to send it again. */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames EXECUTE = new ApiNames(Arrays.asList("okhttp3.Call"), "execute");
  private static final ApiNames ENQUEUE = new ApiNames(Arrays.asList("okhttp3.Call"), "enqueue");

  private final Handovers enqueued = new Handovers();

  public Adapters() throws ReflectiveOperationException {
    Hooks.require(RetryAndFollowUpInterceptor.class, "recover", IOException.class);
    Hooks.require(RetryAndFollowUpInterceptor.class, "followUpRequest", Response.class);
  }

  @Override
  public Adapter create(Site site) {
    switch (site.name()) {
      case "intercept":
        return site.type() == CallServerInterceptor.class
            ? Hooks.inRequest(OkHttpRequest.class, Adapters::send)
            : Hooks.on((interceptor, arguments) -> guard(site, interceptor, arguments));
      case "recover":
        return Hooks.inRequest(OkHttpRequest.class, Adapters::recover);
      case "followUpRequest":
        return Hooks.inRequest(OkHttpRequest.class, Adapters::followUp);
      case "enqueue":
        return Hooks.on((call, arguments) -> enqueue((Call) call, arguments[0]));
      default:
        return (dispatched, arguments) -> enqueued.takeOver(Fields.read(dispatched, "this$0"));
    }
  }

  private @Nullable ResilienceCall enqueue(Call call, Object callback) {
    return enqueued.begin(call, call.request().method(), call::cancel, Callback.class, callback);
  }

  private @Nullable ResilienceCall guard(Site site, Object receiver, Object[] arguments) {
    Interceptor.Chain chain = (Interceptor.Chain) arguments[0];
    Object client = Objects.requireNonNull(Fields.read(chain.call(), "client"));
    OkHttpRequest request = new OkHttpRequest(site, (OkHttpClient) client, chain);
    ApiNames names = enqueued.explain(chain.call(), request) ? ENQUEUE : EXECUTE;
    return HttpCall.guard(request, names, receiver, arguments);
  }

  private static @Nullable ResilienceCall send(OkHttpRequest request, Object[] arguments) {
    Connection connection = Objects.requireNonNull(((Interceptor.Chain) arguments[0]).connection());
    boolean isNew = Objects.equals(Fields.read(connection, "successCount"), 0);
    request.sends.beginOn(isNew, !connection.protocol().toString().startsWith("http/1."));
    return null;
  }

  /** Has the last word on whether the client tries again after a failure. */
  private static ResilienceCall recover(OkHttpRequest request, Object[] arguments) {
    boolean wasRefused =
        arguments[0].getClass().getName().endsWith("ConnectionShutdownException")
            || arguments[0].toString().endsWith("REFUSED_STREAM");
    return new Returning(again -> (Boolean) again && request.sends.allowRecovery(wasRefused));
  }

  private static @Nullable ResilienceCall followUp(OkHttpRequest request, Object[] arguments) {
    int status = ((Response) arguments[0]).code();
    boolean wouldRetry = status == 408 || status == 503;
    return request.sends.mayFollowUp(wouldRetry) ? null : Skipped.returning(null);
  }
}
