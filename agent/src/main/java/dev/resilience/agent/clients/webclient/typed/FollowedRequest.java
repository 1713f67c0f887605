package dev.resilience.agent.clients.webclient.typed;

import dev.resilience.agent.boot.Privileged;
import dev.resilience.agent.protocols.http.SendQueues;
import dev.resilience.agent.protocols.http.Upload;
import dev.resilience.agent.weave.Fields;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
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
final class FollowedRequest implements InvocationHandler {
  private final ClientHttpRequest own;
  private final Upload upload;

  private FollowedRequest(ClientHttpRequest own, Upload upload) {
    this.own = own;
    this.upload = upload;
  }

  /** Unlike Spring's decorator, the proxy lets a file still be sent without being copied. */
  static ClientHttpRequest around(ClientHttpRequest own, Upload upload) {
    Class<?>[] types =
        own instanceof ZeroCopyHttpOutputMessage
            ? new Class<?>[] {ClientHttpRequest.class, ZeroCopyHttpOutputMessage.class}
            : new Class<?>[] {ClientHttpRequest.class};
    upload.pause();
    return (ClientHttpRequest)
        Proxy.newProxyInstance(
            Privileged.loaderOf(ClientHttpRequest.class), types, new FollowedRequest(own, upload));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments)
      throws Throwable {
    if (method.getName().equals("writeAndFlushWith")) {
      arguments[0] =
          Flux.from((Publisher<?>) Objects.requireNonNull(arguments[0])).map(this::followed);
    } else if (method.getName().equals("writeWith") && arguments.length == 1) {
      arguments[0] = followed(Objects.requireNonNull(arguments[0]));
    } else if (method.getName().equals("writeWith")) {
      upload.moved(
          (Long) Objects.requireNonNull(arguments[2]), this::ports); // The count of a file's bytes.
    }
    try {
      return method.invoke(own, arguments);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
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
