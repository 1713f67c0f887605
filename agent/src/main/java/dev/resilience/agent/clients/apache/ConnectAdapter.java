package dev.resilience.agent.clients.apache;

import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.protocols.addresses.HungAddresses;
import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells a request that its client is opening a connection for it, and has the client try last the
 * addresses that hung. That works with a resolver of the application's own too.
 */
final class ConnectAdapter implements ReceiverAdapter {
  @Override
  public @Nullable ResilienceCall on(Object operator) {
    TypedRequest<?> request = TypedRequest.current(TypedRequest.class);
    if (request != null) {
      request.sends.onNewConnection = true;
    }
    boolean hasDeadline = request != null && CallStack.current().deadline() != Environment.NEVER;
    if (hasDeadline || HungAddresses.areAny()) {
      PrivateField<Object> resolver = Fields.find(operator, "dnsResolver");
      Interposed.inField(operator, resolver, (method, asked, own) -> sorted(own.call()));
    }
    return null;
  }

  private static @Nullable Object sorted(@Nullable Object found) {
    if (found instanceof InetAddress[]) {
      return HungAddresses.inTurn(Arrays.asList((InetAddress[]) found)).toArray(new InetAddress[0]);
    }
    return found instanceof List ? HungAddresses.inTurn((List<?>) found) : found;
  }
}
