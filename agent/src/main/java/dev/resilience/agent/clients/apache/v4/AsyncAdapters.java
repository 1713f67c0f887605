package dev.resilience.agent.clients.apache.v4;

import dev.resilience.agent.clients.Returning;
import dev.resilience.agent.guard.call.Call;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.Site;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.http.HttpException;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.concurrent.Cancellable;
import org.apache.http.nio.protocol.HttpAsyncRequestProducer;
import org.jspecify.annotations.Nullable;

/** Guards the async client's {@code execute}, and tells each attempt which handler carries it. */
public final class AsyncAdapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList(
              "org.apache.http.nio.client.HttpAsyncClient",
              "org.apache.http.impl.nio.client.CloseableHttpAsyncClient"),
          "execute");

  @Override
  public Adapter create(Site site) {
    return site.name().equals("start")
        ? Hooks.on((handler, arguments) -> start(handler))
        : Hooks.on((client, arguments) -> guard(site, client, arguments));
  }

  /** Before 4.1.4, cancelling the client's future does not reach the handler. */
  private static @Nullable ResilienceCall start(Object handler) {
    Object consumer = Fields.read(handler, "responseConsumer");
    if (consumer instanceof Exchange) {
      ((Exchange) consumer).runsOn((Cancellable) handler);
    }
    return null;
  }

  private static @Nullable ResilienceCall guard(Site site, Object client, Object[] arguments) {
    HttpAsyncRequestProducer producer = (HttpAsyncRequestProducer) arguments[0];
    HttpHost host = producer == null || arguments[1] == null ? null : producer.getTarget();
    HttpRequest head;
    try {
      head = host == null ? null : producer.generateRequest();
    } catch (IOException | HttpException | RuntimeException failure) {
      head = null;
    }
    if (host == null || head == null) {
      return null; // The client refuses such a request with its own exception.
    }
    AsyncRequest request = new AsyncRequest(site, client, host, head, arguments);
    AsyncRequest.Call call = request.new Call();
    ResilienceCall token = Calls.get().async(call.route(NAMES), call, client, arguments);
    if (token == null) {
      // A tracer's producer begins a span each time that it is asked for its request.
      token = new Returning(UnaryOperator.identity());
      token.replacements = arguments.clone();
      token.replacements[0] = request.source.asGiven();
    } else if (!token.skip && token.replacements == null) {
      token.replacements = request.observed();
    }
    return token;
  }
}
