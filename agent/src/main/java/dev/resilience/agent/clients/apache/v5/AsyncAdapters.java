package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.apache.ResendGate;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * Guards an async client's {@code doExecute}, and follows each attempt through the layers below.
 */
public final class AsyncAdapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList(
              "org.apache.hc.client5.http.async.HttpAsyncClient",
              "org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient"),
          "execute");

  // A producer shows its request only by sending it.
  private final PrivateField<HttpRequest> head =
      new PrivateField<>(BasicRequestProducer.class, "request");
  private final PrivateField<AsyncEntityProducer> body =
      new PrivateField<>(BasicRequestProducer.class, "dataProducer");

  public AsyncAdapters() throws ReflectiveOperationException {}

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    if (site.className.endsWith("RetryExec")) {
      return ResendGate.of(
          site.type(),
          arguments ->
              exchangeOf(arguments)
                  .filter(AsyncAdapters::isAttempt)
                  .map(exchange -> exchange.request)
                  .orElse(null),
          arguments -> exchangeOf(arguments).filter(Exchange::isOver).isPresent());
    }
    if (site.className.endsWith("MainClientExec")) {
      return Hooks.on(
          (layer, arguments) ->
              Exchange.mayLeave(exchangeOf(arguments).orElse(null), runtimeOf(arguments))
                  ? null
                  : Skipped.throwing(new InterruptedIOException("the attempt was given up")));
    }
    if (site.name().equals("connectEndpoint")) {
      return noting((exchange, arguments) -> exchange.request.sends.onNewConnection = true);
    }
    if (site.className.endsWith("ConnectExec")) {
      return noting((exchange, arguments) -> exchange.runsOn(runtimeOf(arguments)));
    }
    return Hooks.on((client, arguments) -> guard(site, client, arguments));
  }

  /** The client's re-sends to an alternate use up no attempts of the first host's rule. */
  private static boolean isAttempt(Exchange exchange) {
    return !exchange.response.isFromAlternate();
  }

  private static Adapter noting(BiConsumer<Exchange, Object[]> note) {
    return Hooks.on(
        (layer, arguments) -> {
          exchangeOf(arguments).ifPresent(exchange -> note.accept(exchange, arguments));
          return null;
        });
  }

  private @Nullable ResilienceCall guard(Site site, Object client, Object[] arguments) {
    Object producer = arguments[1];
    if (!(producer instanceof BasicRequestProducer)) {
      site.rulebook.environment.events.warnOfNoEffect(
          "requests from "
              + producer.getClass().getName()
              + " are not guarded, since only a BasicRequestProducer shows its request before it is sent");
      return null;
    }
    if (!Apache5Request.namesHost(arguments[0], head.get(producer))) {
      return null;
    }
    AsyncRequest request =
        new AsyncRequest(site, client, head.require(producer), body.get(producer), arguments);
    AsyncRequest.Call call = request.new Call();
    ResilienceCall token = Calls.get().async(call.route(NAMES), call, client, arguments);
    if (token != null && !token.skip && token.replacements == null) {
      token.replacements = request.observed();
    }
    return token;
  }

  /** Takes the arguments of a layer's {@code execute}. */
  private static AsyncExecRuntime runtimeOf(Object[] arguments) {
    return ((AsyncExecChain.Scope) arguments[2]).execRuntime;
  }

  private static Optional<Exchange> exchangeOf(Object[] arguments) {
    for (Object argument : arguments) {
      Object context =
          argument instanceof AsyncExecChain.Scope
              ? ((AsyncExecChain.Scope) argument).clientContext
              : argument;
      if (context instanceof HttpContext) {
        // A gate outlives a detached agent, and then meets the next one's exchanges.
        Object exchange = ((HttpContext) context).getAttribute(Exchange.ATTRIBUTE);
        return exchange instanceof Exchange ? Optional.of((Exchange) exchange) : Optional.empty();
      }
    }
    return Optional.empty();
  }
}
