package dev.resilience.agent.clients.apache.v5;

import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.clients.apache.ResendGate;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.RequestLine;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.spi.Calls;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.nio.AsyncDataProducer;
import org.apache.hc.core5.http.nio.support.BasicRequestProducer;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * Guards an async client's {@code doExecute}, and follows each attempt through the layers below.
 */
public final class AsyncAdapters implements Adapter.Factory, ResendGate.Finder {
  private static final ApiNames NAMES =
      new ApiNames(
          Arrays.asList(
              "org.apache.hc.client5.http.async.HttpAsyncClient",
              "org.apache.hc.client5.http.impl.async.CloseableHttpAsyncClient"),
          "execute");

  // A producer shows its request only by sending it.
  private final PrivateField<HttpRequest> head =
      new PrivateField<>(BasicRequestProducer.class, "request");
  private final PrivateField<AsyncDataProducer> body =
      new PrivateField<>(BasicRequestProducer.class, "dataProducer");

  public AsyncAdapters() throws ReflectiveOperationException {}

  @Override
  public Adapter create(Site site) throws ReflectiveOperationException {
    if (site.className.endsWith("RetryExec")) {
      return new ResendGate(site.type(), this);
    }
    if (site.name().equals("connectEndpoint")) {
      return (runtime, arguments) -> {
        Exchange exchange = arguments == null ? null : exchangeOf(arguments);
        if (exchange != null) {
          exchange.request.sendsOnNewConnection(true);
        }
        return null;
      };
    }
    if (site.className.endsWith("MainClientExec")) {
      return (layer, arguments) -> {
        return arguments == null || Exchange.mayLeave(exchangeOf(arguments), runtimeOf(arguments))
            ? null
            : Skipped.throwing(new InterruptedIOException("the attempt was given up"));
      };
    }
    if (site.className.endsWith("ConnectExec")) {
      return (layer, arguments) -> {
        Exchange exchange = arguments == null ? null : exchangeOf(arguments);
        if (arguments != null && exchange != null) {
          exchange.runsOn(runtimeOf(arguments));
        }
        return null;
      };
    }
    return (client, arguments) ->
        client == null || arguments == null ? null : enter(site, client, arguments);
  }

  private @Nullable ResilienceCall enter(Site site, Object client, @Nullable Object[] arguments) {
    Object producer = Objects.requireNonNull(arguments[1]);
    if (!(producer instanceof BasicRequestProducer)) {
      site.rulebook.environment.events.warnOfNoEffect(
          "requests from "
              + producer.getClass().getName()
              + " are not guarded, since only a BasicRequestProducer shows its request before it is sent");
      return null;
    }
    HttpRequest request = head.require(producer);
    RequestLine line = Apache5Request.lineOf((HttpHost) arguments[0], request);
    if (line == null) {
      return null;
    }
    AsyncRequest operation =
        new AsyncRequest(site, line, client, request, body.get(producer), arguments);
    ResilienceCall token = Calls.get().async(operation.route(NAMES), operation, client, arguments);
    if (token != null && !token.skip && token.replacements == null) {
      token.replacements = operation.observed();
    }
    return token;
  }

  @Override
  public @Nullable ResendingRequest request(@Nullable Object[] arguments) {
    Exchange exchange = exchangeOf(arguments);
    return exchange == null ? null : exchange.request;
  }

  @Override
  public boolean isGivenUp(@Nullable Object[] arguments) {
    Exchange exchange = exchangeOf(arguments);
    return exchange != null && exchange.outcome.isDone();
  }

  /** Takes the arguments of a layer's {@code execute}. */
  private static AsyncExecRuntime runtimeOf(@Nullable Object[] arguments) {
    return ((AsyncExecChain.Scope) Objects.requireNonNull(arguments[2])).execRuntime;
  }

  private static @Nullable Exchange exchangeOf(@Nullable Object[] arguments) {
    for (Object argument : arguments) {
      Object context =
          argument instanceof AsyncExecChain.Scope
              ? ((AsyncExecChain.Scope) argument).clientContext
              : argument;
      if (context instanceof HttpContext) {
        // A gate outlives a detached agent, and then meets the next one's exchanges.
        Object exchange = ((HttpContext) context).getAttribute(Exchange.ATTRIBUTE);
        return exchange instanceof Exchange ? (Exchange) exchange : null;
      }
    }
    return null;
  }
}
