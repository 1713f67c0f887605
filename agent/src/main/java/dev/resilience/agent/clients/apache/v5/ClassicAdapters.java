package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.clients.OnExit;
import dev.resilience.agent.clients.apache.ResendGate;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.Sends;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import org.apache.hc.client5.http.impl.classic.CloseableHttpResponse;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.jspecify.annotations.Nullable;

/** Guards a classic client's {@code doExecute}, and gates the layer below it that sends again. */
public final class ClassicAdapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList(
              "org.apache.hc.client5.http.classic.HttpClient",
              "org.apache.hc.client5.http.impl.classic.CloseableHttpClient"),
          "execute");

  /** This method is public only in later versions. */
  private final MethodHandle adapt;

  public ClassicAdapters() throws ReflectiveOperationException {
    Class<?> type = CloseableHttpResponse.class;
    adapt = Access.lookup().unreflect(type.getDeclaredMethod("adapt", ClassicHttpResponse.class));
  }

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    switch (site.name()) {
      case "doExecute":
        return Hooks.on((client, arguments) -> guard(site, client, arguments));
      case "lease":
        return Hooks.inRequest(ClassicRequest.class, (request, arguments) -> lease(request.sends));
      default:
        return ResendGate.of(site.type(), ClassicRequest.class);
    }
  }

  private @Nullable ResilienceCall guard(Site site, Object client, Object[] arguments) {
    ClassicHttpRequest request = (ClassicHttpRequest) arguments[1];
    if (!Apache5Request.namesHost(arguments[0], request)) {
      return null;
    }
    ClassicRequest typed = new ClassicRequest(site, client, request, arguments, adapt);
    return HttpCall.guard(typed, NAMES, client, arguments);
  }

  /** An interrupt would leave the wait in the pool, and 5.1 then loses a connection to it. */
  private static @Nullable ResilienceCall lease(Sends sends) {
    if (!sends.areControlled()) {
      return null;
    }
    return new OnExit(
        null,
        (lease, thrown) ->
            sends.cancelLease = lease == null ? null : ((Cancellable) lease)::cancel);
  }
}
