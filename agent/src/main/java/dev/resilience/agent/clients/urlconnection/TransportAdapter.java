package dev.resilience.agent.clients.urlconnection;

import dev.resilience.agent.clients.ReceiverAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.weave.Site;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * The connection's transport sends a request once more, a POST too, if reading the answer fails. It
 * does so from {@code parseHTTP}, by way of {@code openServer}.
 */
final class TransportAdapter implements ReceiverAdapter {
  private final boolean awaitsAnswer;
  private final Internals internals;

  TransportAdapter(Site site, Internals internals) {
    this.awaitsAnswer = site.name().equals("parseHTTP");
    this.internals = internals;
  }

  @Override
  public @Nullable ResilienceCall on(Object transport) {
    UrlRequest request = UrlRequest.current(UrlRequest.class);
    if (request == null) {
      return null;
    }
    if (awaitsAnswer) {
      request.sends.markSent();
      request.awaited = transport;
      request.sends.onNewConnection = !internals.wasPooled.require(transport);
      if (request.sends.areRetriedByRule() && !request.sends.mayResend()) {
        internals.hasResent.set(transport, true);
      }
      return null;
    }
    // Any other transport is a new one, for a first send or a redirect.
    boolean refused =
        transport == request.awaited ? !request.sends.allowResend() : request.sends.areOver();
    return refused
        ? Skipped.throwing(new SocketException("resilience: the request is not sent again"))
        : null;
  }
}
