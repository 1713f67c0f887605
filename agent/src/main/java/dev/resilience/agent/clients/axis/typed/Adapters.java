package dev.resilience.agent.clients.axis.typed;

import dev.resilience.agent.boot.Access;
import dev.resilience.agent.protocols.ApiNames;
import dev.resilience.agent.protocols.http.Hooks;
import dev.resilience.agent.protocols.http.HttpCall;
import dev.resilience.agent.protocols.http.TypedRequest;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.Site;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.Arrays;
import java.util.Hashtable;
import org.apache.axis.MessageContext;
import org.apache.axis.transport.http.HTTPSender;
import org.apache.axis.transport.http.SocketHolder;
import org.jspecify.annotations.Nullable;

/** Guards the transport's {@code invoke}, and follows each attempt through its steps. */
public final class Adapters implements Adapter.Factory {
  private static final ApiNames NAMES =
      new ApiNames(Arrays.asList("org.apache.axis.transport.http.HTTPSender"), "invoke");

  /** This private method makes a message or a fault of a response. */
  private final MethodHandle read =
      Access.lookup()
          .findVirtual(
              HTTPSender.class,
              "readFromSocket",
              MethodType.methodType(
                  InputStream.class,
                  SocketHolder.class,
                  MessageContext.class,
                  InputStream.class,
                  Hashtable.class));

  public Adapters() throws ReflectiveOperationException {}

  @Override
  public Adapter create(Site site) {
    switch (site.name()) {
      case "getSocket":
        return Hooks.inRequest(AxisRequest.class, (request, arguments) -> request.connecting());
      case "readFromSocket":
        return Hooks.inRequest(AxisRequest.class, AxisRequest::headCame);
      default:
        return Hooks.on((sender, arguments) -> guard(site, (HTTPSender) sender, arguments));
    }
  }

  private @Nullable ResilienceCall guard(Site site, HTTPSender sender, Object[] arguments) {
    MessageContext context = (MessageContext) arguments[0];
    AxisRequest outer = TypedRequest.current(AxisRequest.class);
    if (context == null
        || context.getRequestMessage() == null
        || (outer != null && outer.followsRedirect(context))) {
      return null;
    }
    URL url;
    try {
      url = new URL(context.getStrProp(MessageContext.TRANS_URL));
    } catch (MalformedURLException e) {
      return null; // Axis reports the address with its own fault.
    }
    AxisRequest request = new AxisRequest(site, sender, read, context, url);
    return HttpCall.guard(request, NAMES, sender, arguments);
  }
}
