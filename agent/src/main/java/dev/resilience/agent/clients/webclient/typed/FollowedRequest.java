package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.protocols.http.Interposed;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.weave.Fields;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.ZeroCopyHttpOutputMessage;
import org.springframework.http.client.reactive.ClientHttpRequest;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Stands before the connector's request, and reports each part of the body that it takes. */
final class FollowedRequest implements Interposed.Handler {
  private final ClientHttpRequest own;
  private final Upload upload;

  private FollowedRequest(ClientHttpRequest own, Upload upload) {
    this.own = own;
    this.upload = upload;
  }

  /** Unlike Spring's decorator, the proxy lets a file still be sent without being copied. */
  static ClientHttpRequest around(ClientHttpRequest own, Upload upload) {
    upload.pause();
    FollowedRequest handler = new FollowedRequest(own, upload);
    return own instanceof ZeroCopyHttpOutputMessage
        ? Interposed.before(own, ClientHttpRequest.class, handler, ZeroCopyHttpOutputMessage.class)
        : Interposed.before(own, ClientHttpRequest.class, handler);
  }

  @Override
  public @Nullable Object handle(
      String method, @Nullable Object[] arguments, Interposed.Own connector) throws Throwable {
    if (method.equals("writeAndFlushWith")) {
      arguments[0] =
          Flux.from((Publisher<?>) Objects.requireNonNull(arguments[0])).map(this::followed);
    } else if (method.equals("writeWith") && arguments.length == 1) {
      arguments[0] = followed(Objects.requireNonNull(arguments[0]));
    } else if (method.equals("writeWith")) {
      long fileBytes = (Long) Objects.requireNonNull(arguments[2]);
      upload.moved(fileBytes, this::ports);
    }
    return connector.call();
  }

  /** A Mono stays one, since the connector sends that with its length and not in chunks. */
  private Publisher<?> followed(Object buffers) {
    Consumer<Object> report =
        buffer -> upload.moved(((DataBuffer) buffer).readableByteCount(), this::ports);
    return buffers instanceof Mono
        ? ((Mono<?>) buffers).doOnNext(report)
        : Flux.from((Publisher<?>) buffers).doOnNext(report);
  }

  /** The channel of an HTTP/2 stream has a parent, which it shares with other requests. */
  private int ports() {
    Object channel = Fields.get(Fields.get(own, "getNativeRequest"), "channel");
    return Fields.get(channel, "parent") != null
        ? 0
        : SendQueues.keyOfAddresses(
            Fields.get(channel, "localAddress"), Fields.get(channel, "remoteAddress"));
  }
}
