package dev.resilience.agent.clients.apache;

import dev.resilience.agent.protocols.addresses.HungAddresses;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.runtime.Environment;
import dev.resilience.agent.spi.CallStack;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Fields;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells a request that its client is opening a connection for it, and has the client try last the
 * addresses that hung. That works with a resolver of the application's own too.
 */
final class ConnectAdapter implements Adapter {
  @Override
  public boolean wantsArguments() {
    return false;
  }

  @Override
  public @Nullable ResilienceCall enter(
      @Nullable Object operator, @Nullable Object @Nullable [] arguments) {
    ResendingRequest request = ResendingRequest.current(ResendingRequest.class);
    if (request != null) {
      request.sendsOnNewConnection(true);
    }
    boolean hasDeadline = request != null && CallStack.current().deadline() != Environment.NEVER;
    if (operator != null && (hasDeadline || HungAddresses.areAny())) {
      Interposed.before(
          operator,
          Fields.find(operator, "dnsResolver"),
          OrderedResolver.class,
          OrderedResolver::new);
    }
    return null;
  }

  private static final class OrderedResolver extends Interposed {
    OrderedResolver(Object own) {
      super(own);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments)
        throws Throwable {
      Object found = ask(method, arguments);
      ResendingRequest request = ResendingRequest.current(ResendingRequest.class);
      if (found instanceof InetAddress[]) {
        return HungAddresses.inTurnFor(request, Arrays.asList((InetAddress[]) found))
            .toArray(new InetAddress[0]);
      }
      return found instanceof List ? HungAddresses.inTurnFor(request, (List<?>) found) : found;
    }
  }
}
